"""An item's fields in the patterns of `only`, `unchanged` and `exists`."""

import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from turning_git.gates import globs
from turning_git.gates.item_fields.values import PLACEHOLDER
from turning_git.record.rules import Fact, Rule


def unusable_paths(rule: Rule, values: Mapping[str, str]) -> Iterator[Fact]:
    """With these values a pattern would match everything or nothing, and the rule would pass."""
    for pattern in rule.args[rule.kind]:
        for found in PLACEHOLDER.finditer(pattern):
            value = values[found[0]]
            is_absolute = value.startswith("/") and _is_first(found)
            if not value.strip() or is_absolute or ".." in value.split("/"):
                yield Fact(found[0], "a path within the repository", value.strip() or "empty")


def with_paths(rule: Rule, values: Mapping[str, str]) -> Rule:
    def literal(found: re.Match[str]) -> str:
        # A field's path is one path, and not every file of that name.
        return "./" * _is_first(found) + globs.literal(values[found[0]])

    def filled(pattern: str) -> str:
        pattern = re.sub(r"/(?:\.?/)+", "/", PLACEHOLDER.sub(literal, pattern))
        return pattern.removesuffix(".") if pattern.endswith("/.") else pattern

    return replace(rule, args={rule.kind: tuple(map(filled, rule.args[rule.kind]))})


def _is_first(found: re.Match[str]) -> bool:
    return found.string[: found.start()] in ("", "!")
