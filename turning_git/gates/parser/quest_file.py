"""Reading a quest file: its settings, task, manual and gate, and whether they fit together."""

import re
from posixpath import normpath

from msgspec.structs import asdict, replace

from turning_git.errors import TurningError
from turning_git.gates.parser.front_matter import FrontMatter, Keys, front_matter_of
from turning_git.gates.parser.gate_file import parse_gate
from turning_git.gates.parser.item_fields import fields_named_by
from turning_git.gates.parser.outline import Malformed, sections_in
from turning_git.gates.parser.quest_sections import QuestSection, parts_of
from turning_git.gates.parser.settings import SHAPES, line_of
from turning_git.gates.parser.task import fields_read_by, optional_fields_of
from turning_git.gates.scene import Read
from turning_git.record.item_formats import Format, format_of
from turning_git.record.items import field_key
from turning_git.record.rules import Rule
from turning_git.system.yaml_text import YamlError

_ITEM_FIELD = re.compile(r"\{\{\s*item\b")
_ABSENT = QuestSection(0, "")
_APPLIES_TO = {
    "sheet": ("xlsx",),
    "quotes": ("csv", "tsv", "lines"),
    "encoding": ("csv", "tsv", "lines", "jsonl", "yaml", "glob"),
}


class QuestFile(Keys, frozen=True, kw_only=True):
    task: str
    """Jinja source, whose only variable is `item`."""
    manual: str
    rules: tuple[Rule, ...]
    fields_used: dict[str, int]
    """Each field that the task or a rule reads by name, and the first line on which it does."""
    optional_fields: frozenset[str] = frozenset()
    """Those of them that the task can do without."""


def parse_quest(text: str, source: str, *, read: Read, has_rows: bool = False) -> QuestFile:
    """`read` gives the text of a file that a rule names, or raises TurningError.

    With `has_rows`, the caller has the items, so the file need name none.
    """
    lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
    try:
        front = front_matter_of(lines, "rows.jsonl" if has_rows else "")
        parts = parts_of(lines, front.end)
        task, manual, gate = parts["task"], parts.get("manual", _ABSENT), parts.get("gate", _ABSENT)
        quest = QuestFile(
            **asdict(front.keys),
            task=task.text,
            manual=_as_plain_text(manual),
            fields_used={name: line + 1 for name, line in fields_read_by(task).items()},
            optional_fields=optional_fields_of(task),
            rules=parse_gate(gate.text, source, quest=True, first_line=gate.line + 1, read=read),
        )
        quest = _with_fields_of_rules(quest, gate)
        _check_export(front)
        _check_list_keys(front)
        _check_rules(quest, _format_in(front), gate)
    except YamlError as error:
        raise TurningError(f"{source}, {error}", hint=error.hint) from None
    except Malformed as error:
        raise TurningError(f"{source}, line {error.line + 1}: {error}", hint=error.hint) from None
    return quest


def _with_fields_of_rules(quest: QuestFile, gate: QuestSection) -> QuestFile:
    used = dict(quest.fields_used)
    for rule, section in zip(quest.rules, sections_in(gate.text, SHAPES), strict=True):
        for name, line in fields_named_by(rule, gate.line + line_of(section, rule.kind)).items():
            used.setdefault(name, line + 1)
    return replace(quest, fields_used=used)


def _as_plain_text(manual: QuestSection) -> str:
    if field := _ITEM_FIELD.search(manual.text):
        line = manual.line + manual.text.count("\n", 0, field.start())
        message = "the manual is the same for every item, so this would not be filled in"
        raise Malformed(line, message, hint="move it below `# Task`")
    return manual.text


def _format_in(front: FrontMatter) -> Format:
    try:
        return format_of(front.keys.items, front.keys.format)
    except TurningError as error:
        raise Malformed(front.key_lines["items"], str(error), hint=error.hint) from None


def _check_export(front: FrontMatter) -> None:
    if front.keys.export and normpath(front.keys.export) == normpath(front.keys.items):
        message = "the export would overwrite the items"
        raise Malformed(front.key_lines["export"], message, hint="export to another file")
    if (front.keys.export or "").lower().endswith((".xlsx", ".parquet")):
        message = "`export` is written as items end, so it must be CSV or JSON lines"
        hint = f"remove it, and run `turning export --out {front.keys.export}` afterwards"
        raise Malformed(front.key_lines["export"], message, hint=hint)


def _check_list_keys(front: FrontMatter) -> None:
    format = _format_in(front)
    for key, formats in _APPLIES_TO.items():
        if getattr(front.keys, key) is not None and format not in formats:
            message = f"`{key}` does not apply to items in the format {format}"
            raise Malformed(front.key_lines[key], message, hint="remove it")
    try:
        "".encode(front.keys.encoding or "utf-8")
    except (LookupError, ValueError):
        message = f"there is no encoding {front.keys.encoding!r}"
        hint = "write a name such as windows-1252, latin-1, utf-16 or shift_jis"
        raise Malformed(front.key_lines["encoding"], message, hint=hint) from None


def _check_rules(quest: QuestFile, format: Format, gate: QuestSection) -> None:
    names_files = format == "glob" or "path" in map(field_key, quest.fields_used)
    for rule, section in zip(quest.rules, sections_in(gate.text, SHAPES), strict=True):
        if rule.escalate and not quest.escalate_to:
            raise Malformed(
                gate.line + line_of(section, "escalate"),
                f"rule {rule.name!r} escalates, but there is no agent to escalate to",
                hint="add `escalate_to: AGENT` to the front matter",
            )
        if rule.item_scope and not names_files:
            raise Malformed(
                gate.line + line_of(section, "scope"),
                "`scope: item` needs items that are files",
                hint="remove it, or set `items` to a pattern such as src/**/*.py",
            )
