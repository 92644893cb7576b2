"""Noticing that the work changed the checks, so that their passing proves less than it seems."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Literal

from turning_git.errors import TurningError
from turning_git.gates.facts import bounded
from turning_git.gates.guards.configuration import configuration_change
from turning_git.gates.guards.scripts import Scripts
from turning_git.gates.guards.suites import weakening
from turning_git.gates.item_fields.commands import shown_with
from turning_git.gates.item_fields.values import values_for
from turning_git.gates.runner import commands_of
from turning_git.gates.scene import CannotRun
from turning_git.record.items import Item, field_named
from turning_git.record.rules import Fact, Rule

Change = Literal["added", "modified", "deleted"]
ReadBytes = Callable[[str], bytes]


def touched_checks(
    rules: Sequence[Rule],
    changed: Mapping[str, Change],
    read_base: ReadBytes,
    read_now: ReadBytes,
    folder: str = "",
    items: Sequence[Item] = (),
) -> tuple[Fact, ...]:
    """At most one fact for each changed path.

    The readers are also asked for files that may not exist. For those they may return nothing, or
    raise OSError, LookupError or TurningError.
    """
    before, after = _as_text(read_base), _as_text(read_now)
    scripts = Scripts(_commands(rules, items if changed else ()), before, folder)

    def fault(path: str, change: Change) -> Fact | None:
        if scripts.include(path, added=change == "added"):
            return Fact(path, "what a rule runs left as it was", change)
        if how := configuration_change(path, change, scripts.words, before, after):
            return Fact(path, "the checks' configuration left as it was", how)
        if how := weakening(path, change, before, after):
            return Fact(path, "existing tests left at full strength", how)
        return None

    return bounded(filter(None, (fault(path, changed[path]) for path in sorted(changed))))


def _commands(rules: Sequence[Rule], items: Sequence[Item]) -> Iterator[str]:
    """Also as they run for each item, but for its own file, which is the work and no check."""
    yield from commands_of(rules)
    for rule in (rule for rule in rules if rule.reads_fields and rule.kind == "run"):
        for item in items:
            own = item.fields.get(field_named("path", item.fields) or "path")
            with suppress(CannotRun):
                values = values_for(rule, item.fields)
                others = {name: "item" if value == own else value for name, value in values.items()}
                yield shown_with(rule.args["run"][0], others)


def _as_text(read: ReadBytes) -> Callable[[str], str]:
    @cache
    def text(path: str) -> str:
        with suppress(OSError, LookupError, TurningError):
            return read(path).decode("utf-8-sig", errors="surrogateescape")
        return ""

    return text
