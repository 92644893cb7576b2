"""An error that points at a place in an expression."""

import unicodedata

from turning_git.errors import TurningError

_SHOWN_BEFORE = 48
_SHOWN_IN_ALL = 72


class ExpressionError(TurningError):
    """`line` and `column` count from 1. Columns are code points, and only LF ends a line."""

    def __init__(self, text: str, offset: int, reason: str, *, hint: str) -> None:
        line_start = text.rfind("\n", 0, offset) + 1
        self.line = text.count("\n", 0, offset) + 1
        self.column = offset - line_start + 1
        self.reason = reason
        source = text[line_start:].partition("\n")[0].removesuffix("\r")
        excerpt = _excerpt(source, self.column - 1)
        super().__init__(f"line {self.line}, column {self.column}: {reason}\n{excerpt}", hint=hint)


def _excerpt(source: str, index: int) -> str:
    """The part of a line around `index`, above a caret."""
    start = max(min(index - _SHOWN_BEFORE, len(source) - _SHOWN_IN_ALL), 0)
    end = start + _SHOWN_IN_ALL
    before = ("..." if start else "") + _harmless(source[start:index])
    after = _harmless(source[index:end]) + ("..." if end < len(source) else "")
    return f"  {before}{after}\n  {' ' * sum(map(_cells, before))}^"


def _harmless(text: str) -> str:
    """One visible character for each given, so that nothing can steer the terminal."""
    spaced = text.replace("\t", " ")
    return "".join(char if char.isprintable() else "\N{REPLACEMENT CHARACTER}" for char in spaced)


def _cells(char: str) -> int:
    if unicodedata.category(char) in ("Mn", "Me"):
        return 0
    return 2 if unicodedata.east_asian_width(char) in ("W", "F") else 1
