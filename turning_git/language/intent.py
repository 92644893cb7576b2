"""Telling an expression, even a broken one, from a goal in plain words."""

import re

# What pasting leaves in front: comment lines, white space, a byte order mark, quotes.
_PREAMBLE = re.compile(r"(?:#[^\n]*\n|[\s\ufeff\u200b\"'`“‘])*")
_TEAM_OPENING = re.compile(r"""t(?:\s*:(?:\s*[^\s(]+)?)?\s*[(\[{（"“]|team(?::[^\s(]*)?\(""", re.I)
_OTHER_OPENING = re.compile(r"""[\w:.-]*(?:\s*(?=\(\s*["'“‘])|(?=\())""")
_STRING_OR_MARK = re.compile(r'"(?:[^"\\]|\\.?)*"?|[(),]')


def looks_like_call(text: str) -> bool:
    """Whether to parse the text, and report its mistakes, rather than hand it to agents."""
    preamble = _PREAMBLE.match(text)
    text = text[preamble.end() if preamble else 0 :]
    if _TEAM_OPENING.match(text):
        return True
    opening = _OTHER_OPENING.match(text)
    return opening is not None and _is_only_arguments(text[opening.end() :])


def _is_only_arguments(text: str) -> bool:
    """True of `("x", a)` and `("x", a`; false of `("x", a) crashes` and of `()`."""
    depth = 0
    several = False
    for token in _STRING_OR_MARK.finditer(text):
        several = several or token[0] == ","
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0:
            return several and not any(char.isalnum() for char in text[token.end() :])
    return several
