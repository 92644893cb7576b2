"""Path patterns: those of .gitignore, plus `{a,b}` and a leading `./`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from turning_git.gates.scene import BadSetting

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_WILDCARD = re.compile(r"[*?\[]")
# Until a pattern is compiled, these are held as lone surrogates, which no other text here has.
_HELD = {ord(special): 0xD800 + ord(special) for special in "\\*?[]{},!#~ \t\r\n"}
_RELEASED = {held: special for special, held in _HELD.items()}
_ESCAPED = {held: "\\" + chr(special) for special, held in _HELD.items()}


def literal(text: str) -> str:
    """The part of a pattern that matches this text and no other."""
    return text.translate(_HELD)


def shown(pattern: str) -> str:
    return pattern.translate(_RELEASED)


def matcher(patterns: Sequence[str], *, names_at_root: bool) -> Callable[[str], bool]:
    """With `names_at_root`, `README.md` means the one at the top and not any of that name."""
    from pathspec import PathSpec

    lines = [_as_gitignore(pattern, names_at_root) for pattern in without_braces(patterns)]
    # Brackets are also an ordinary part of names, as in app/[id]/page.tsx.
    both_ways = [form for line in lines for form in (line, line.replace("[", r"\["))]
    return PathSpec.from_lines(
        "gitignore", [line.translate(_ESCAPED) for line in both_ways]
    ).match_file


def without_braces(patterns: Iterable[str]) -> Iterator[str]:
    for pattern in patterns:
        if braces := _BRACES.search(pattern):
            before, after = pattern[: braces.start()], pattern[braces.end() :]
            yield from without_braces(
                before + choice.strip() + after for choice in braces[1].split(",")
            )
        else:
            yield pattern


def require_sound(key: str, patterns: Sequence[str]) -> None:
    """Refuses patterns that could never match, since they would guard nothing."""
    for pattern in patterns:
        if fault := _fault_of(pattern):
            hint = "write paths from the repository's root, with forward slashes, as in `tests/**`"
            raise BadSetting(key, f"the pattern `{pattern}` {fault}", hint=hint)
    if all(pattern.startswith("!") for pattern in patterns):
        hint = "first name the paths that the `!` patterns are exceptions to"
        raise BadSetting(key, f"`{key}` has only exceptions", hint=hint)


def _fault_of(pattern: str) -> str | None:
    if not pattern.strip("! /") or pattern.startswith("#"):
        return "matches nothing"
    if ".." in pattern.split("/") or pattern.startswith("~/"):
        return "leaves the repository"
    if "\\" in pattern:
        return "has a backslash"
    try:
        matcher([pattern], names_at_root=False)
    except (ValueError, re.error):
        return "is malformed"
    return None


def _as_gitignore(pattern: str, names_at_root: bool) -> str:
    if pattern.startswith("!"):
        return "!" + _as_gitignore(pattern[1:], names_at_root)
    if pattern in (".", "./"):
        return "**"
    if pattern.endswith("/*"):
        pattern += "*"  # git goes on to cover what is inside each match, and pathspec does not
    if pattern.startswith("./"):
        return pattern[1:]
    if names_at_root and not _WILDCARD.search(pattern):
        return "/" + pattern.lstrip("/")
    return pattern
