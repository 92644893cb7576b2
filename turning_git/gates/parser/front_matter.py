"""The settings between the two `---` lines at the top of a quest file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec

from turning_git.gates.parser.outline import Malformed
from turning_git.record.item_formats import ListKeys
from turning_git.system import yaml_text
from turning_git.system.settings import typed
from turning_git.system.yaml_text import Fields

_FORM = "begin the file with `---`, `items: FILE` and `---`, each on its own line"
_DASHES = re.compile(r"\s*-{3,}\s*(?:#.*)?")
_TASK_HEADING = re.compile(r"#\s*task\W*", re.IGNORECASE)
_ITEMS = re.compile(r"\s*items\s*:", re.IGNORECASE)
_WITHOUT_COMMENT = r"(?:\S|\s++(?=[^#]))*+"
# To YAML, a value that starts with * is an alias, with ! a tag, and with { or [ a collection.
_BARE_GLOB = re.compile(
    rf"""(\s*items\s*:\s+)((?:[*{{@!`\[]|(?:"[^"]*"|'[^']*'),){_WITHOUT_COMMENT})""", re.I
)
_BARE_GLOB_IN_LIST = re.compile(rf"(\s*-\s+)([*{{@!`\[]{_WITHOUT_COMMENT})")


class Keys(ListKeys, frozen=True, kw_only=True):
    items: str = ""
    agent: str | None = None
    escalate_to: str | None = None
    edits: bool = False
    export: str | None = None


@dataclass(frozen=True)
class FrontMatter:
    keys: Keys
    key_lines: dict[str, int]
    end: int
    """The first line below it."""


def front_matter_of(lines: Sequence[str], default_items: str = "") -> FrontMatter:
    """Raises Malformed or YamlError."""
    opening, closing = _bounds(lines)
    text = "\n".join(_with_globs_quoted(lines[opening + 1 : closing]))
    fields = yaml_text.load(text, first_line=opening + 2) or Fields()
    if not isinstance(fields, Fields):
        hint = "write one `key: value` a line, with a space after the colon"
        raise Malformed(opening + 1, "the front matter is not `key: value` lines", hint=hint)
    _join_patterns(fields)
    keys = msgspec.convert({k: v for k, v in typed(fields, Keys).items() if v != ""}, Keys)
    keys = msgspec.structs.replace(keys, items=keys.items or default_items)
    if not keys.items.strip():
        hint = "add `items:` with a file or a pattern, such as invoices.csv or src/**/*.py"
        raise Malformed(opening, "the front matter names no items", hint=hint)
    key_lines = {yaml_text.field_name(key): line - 1 for key, line in fields.lines.items()}
    return FrontMatter(keys, key_lines, closing + 1)


def _bounds(lines: Sequence[str]) -> tuple[int, int]:
    """A title or a remark may stand above the front matter, but no part of the quest."""
    opening = None
    for number, line in enumerate(lines):
        if opening is not None and (_DASHES.fullmatch(line) or line.rstrip() == "..."):
            return opening, number
        if _TASK_HEADING.fullmatch(line) or (opening is None and _ITEMS.match(line)):
            break
        if _DASHES.fullmatch(line):
            opening = number
    if opening is None:
        raise Malformed(0, "there is no front matter", hint=_FORM)
    raise Malformed(opening, "the front matter is never closed", hint="put `---` below its keys")


def _with_globs_quoted(lines: Sequence[str]) -> Iterator[str]:
    is_below_items = False
    for line in lines:
        if not re.match(r"\s*(?:[-#]|$)", line):
            is_below_items = bool(_ITEMS.match(line))
        glob = is_below_items and (_BARE_GLOB.match(line) or _BARE_GLOB_IN_LIST.match(line))
        if not glob:
            yield line
            continue
        is_list = _ITEMS.match(line) and re.fullmatch(r"\[.*\]", glob[2])
        value = glob[2][1:-1].strip() if is_list else glob[2]
        yield glob[1] + "'" + value.replace("'", "''") + "'"


def _join_patterns(fields: Fields) -> None:
    """A list under `items` means what its patterns do on one line."""
    for key, value in fields.items():
        is_list = yaml_text.field_name(key) == "items" and isinstance(value, list)
        if is_list and all(isinstance(pattern, str) for pattern in value):
            fields[key] = ", ".join(value)
