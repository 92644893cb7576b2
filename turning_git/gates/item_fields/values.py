"""Finding each `{{ item.NAME }}` in a rule, and what it stands for."""

import re
from collections.abc import Mapping

from turning_git.errors import TurningError
from turning_git.gates.scene import CannotRun
from turning_git.record.rules import Rule
from turning_git.views.prompts.quest import filled_in

FILLED_SETTINGS = ("run", "only", "unchanged", "exists")
# Other double braces are text, as in `docker ps --format '{{.Names}}'`.
PLACEHOLDER = re.compile(r"\{\{(?!\{)(?:(?!\}\}).)*?(?<![\w.])item\b.*?\}\}")


def placeholders_in(rule: Rule) -> list[str]:
    texts = (text for key in FILLED_SETTINGS for text in rule.args.get(key, ()))
    return list(dict.fromkeys(found for text in texts for found in PLACEHOLDER.findall(text)))


def values_for(rule: Rule, item: Mapping[str, object] | None) -> dict[str, str]:
    """By placeholder. Empty if there is nothing to fill in. Raises CannotRun."""
    if item is None:
        return {}
    try:
        return {each: _value(each, item) for each in placeholders_in(rule)}
    except TurningError as error:
        if not rule.reads_fields:
            return {}  # it was recorded when braces were always text, and these name no field
        hint = "correct the item, or give the field a default, as in {{ item.NAME | default('x') }}"
        raise CannotRun(f"rule {rule.name!r}: {error}", hint=hint) from None


def _value(placeholder: str, item: Mapping[str, object]) -> str:
    value = filled_in(placeholder, placeholder, item)
    if "\0" in value:
        raise TurningError(f"{placeholder} has a NUL character", hint="")
    return value
