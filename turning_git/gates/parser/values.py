"""Reading a setting's value from its source text, to which Markdown has done nothing."""

import re

from turning_git.gates.scene import BadSetting, Shape

_CODE_SPAN = re.compile(r"(`++)(.+?)(?<!`)\1(?!`)", re.DOTALL)
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'|“([^”]*)”|‘([^’]*)’""")
_ENTRY = re.compile(rf"{_CODE_SPAN.pattern}|{_QUOTED.pattern}|(?:\{{[^{{}}]*\}}|[^\s,;])+", re.S)
_COMMA_OUTSIDE_BRACES = re.compile(r",\s+(?![^{]*\})")


def values_in(key: str, source: str, shape: Shape) -> list[str]:
    source = source.strip()
    if shape == "list":
        return _several(key, source)
    if not source:
        return []
    span = _CODE_SPAN.match(source)
    if source.startswith("`") and not (span and source[span.end() :] in ("", ".")):
        problem = "has text after its closing backtick" if span else "has no closing backtick"
        hint = "put the whole value in one pair of backticks, and remarks below the list"
        raise BadSetting(key, f"`{key}` {problem}", hint=hint)
    value = _unwrapped(source)
    if "\n" in value and not (shape == "block" and re.fullmatch(r"\{\s*\".*\}", value, re.S)):
        hint = "keep it on one line" + (", or in a fenced block" if shape == "block" else "")
        raise BadSetting(key, f"`{key}` runs over several lines", hint=hint)
    return [value] if value.strip() else []


def _several(key: str, source: str) -> list[str]:
    if re.fullmatch(r"\[[^\[\]]*\]", source):
        source = source[1:-1]
    entries = [entry[0] for entry in _ENTRY.finditer(source) if entry[0] not in ("and", ".")]
    if source == ".":
        return [source]
    for entry in entries:
        is_stray = "`" in source and not _CODE_SPAN.fullmatch(entry)
        if is_stray or entry.startswith(("(", "#")):
            hint = "put each value in backticks, and remarks below the list"
            raise BadSetting(key, f"`{key}` has {entry!r} among its values", hint=hint)
    return [part for entry in entries for part in _COMMA_OUTSIDE_BRACES.split(_unwrapped(entry))]


def _unwrapped(text: str) -> str:
    if span := _CODE_SPAN.match(text):
        padded = span[2].startswith(" ") and span[2].endswith(" ")
        return span[2][1:-1] if padded else span[2]
    return text[1:-1] if _QUOTED.fullmatch(text) else text
