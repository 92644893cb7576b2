"""Checking the fields of the item that a rule names, before any item is put into it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from turning_git.errors import TurningError
from turning_git.gates.item_fields.commands import require_data
from turning_git.gates.item_fields.values import (
    FILLED_SETTINGS,
    PLACEHOLDER,
    placeholders_in,
    values_for,
)
from turning_git.gates.kinds import KINDS
from turning_git.gates.parser.outline import Malformed
from turning_git.gates.parser.quest_sections import QuestSection
from turning_git.gates.parser.task import fields_read_by
from turning_git.gates.scene import BadSetting, CannotRun
from turning_git.record.items import Item
from turning_git.record.rules import Rule

# Left as text, these would make a command such as `! grep` pass on a file that is not there.
_NEAR_MISS = re.compile(
    r"\{\{\s*(?:item|itme|iten)[.\[][^{}]*\}*|\{\{\s*(?:items\.|row\.)?path\s*\}\}"
    r"|\{%[^%]*\bitem[.\[][^%]*%\}|(?<![{$])\{\s*item\.path\s*\}+",
    re.IGNORECASE,
)
_AS_TEXT = "to search for such text, write [{][{] in a regular expression"


def require_fillable(rule: Rule) -> None:
    """For a rule of a quest. Raises BadSetting."""
    for key, text in _texts(rule):
        if miss := _NEAR_MISS.search(PLACEHOLDER.sub("", text)):
            hint = f"write a field as {{{{ item.NAME }}}}; {_AS_TEXT}"
            raise BadSetting(key, f"{miss[0]} would not be filled in", hint=hint)
        if not (found := PLACEHOLDER.search(text)):
            continue
        if key not in FILLED_SETTINGS:
            hint = f"fields are filled in only in {', '.join(FILLED_SETTINGS)}; {_AS_TEXT}"
            raise BadSetting(key, f"{found[0]} would not be filled in", hint=hint)
        if rule.when != "turn":
            message = f"{found[0]} needs an item, and there is none at the finish"
            raise BadSetting(key, message, hint="use it in a rule of the gate with `when: turn`")
        if key == "run":
            require_data(text)
    try:
        fields_named_by(rule, 0)
    except Malformed as error:
        message = str(error).replace("the task", f"`{rule.kind}`")
        raise BadSetting(
            rule.kind, message, hint=f"write {{{{ item.NAME }}}}; {_AS_TEXT}"
        ) from None


def require_values(rules: Sequence[Rule], items: Iterable[Item]) -> None:
    """Otherwise an item that a rule cannot be filled in for would stop the quest for good."""
    rules = [rule for rule in rules if rule.reads_fields]
    for item in items if rules else ():
        try:
            for rule in rules:
                values_for(rule, item.fields)
        except CannotRun as error:
            raise TurningError(f"item {item.id!r}: {error}", hint=error.hint) from None


def refuse_fields_in_flags(values: Iterable[str]) -> None:
    for found in filter(None, map(PLACEHOLDER.search, values)):
        message = f"{found[0]} needs an item, and --check and --protect are judged at the finish"
        raise TurningError(message, hint="make it a rule below `# Gate`")


def fields_named_by(rule: Rule, line: int) -> dict[str, int]:
    """As `fields_read_by` gives those of a task."""
    source = " ".join(placeholders_in(rule))
    return fields_read_by(QuestSection(line, source)) if source else {}


def _texts(rule: Rule) -> Iterator[tuple[str, str]]:
    """A plugin's settings are its own to read, and a schema may describe a template."""
    for key, texts in rule.args.items() if rule.kind in KINDS and rule.kind != "schema" else ():
        yield from ((key, text) for text in texts)
