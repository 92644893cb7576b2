"""The JSON Schemas that an answer must fit, for telling a model beforehand."""

import json
import re
from collections.abc import Sequence
from typing import Any

from turning_git.record.rules import Rule


def required_schemas(rules: Sequence[Rule]) -> list[dict[str, Any]]:
    """Not those that ask for a review: a model that kept to one would hide what it is to catch."""
    return [
        json.loads(rule.args["schema"][0])
        for rule in rules
        if (rule.kind, rule.when, rule.level) == ("schema", "turn", "fail")
    ]


def schema_to_enforce(rules: Sequence[Rule]) -> dict[str, Any] | None:
    """The first that lists every field which the gate asks for.

    Servers let a model write only the properties that a schema lists, so under any other the
    model could never pass.
    """
    schemas = required_schemas(rules)
    paths = [path.removeprefix("$.") for rule in rules for path in rule.args.get("field", ())]
    wanted = {step for path in paths for step in re.split(r"[.\[\]*]", path)}
    wanted = {name for name in wanted if name and not name.isdecimal()}
    wanted |= _names_under("required", schemas)
    return next((each for each in schemas if wanted <= _names_under("properties", each)), None)


def _names_under(keyword: str, node: object) -> set[str]:
    if isinstance(node, list):
        return {name for each in node for name in _names_under(keyword, each)}
    if not isinstance(node, dict):
        return set()
    own = node.get(keyword)
    is_keyword = isinstance(own, list if keyword == "required" else dict)
    return set(map(str, own if own and is_keyword else ())) | _names_under(
        keyword, [*node.values()]
    )
