"""Noticing that the work changed the checks, so that their passing proves less than it seems."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Literal

from turning_git.errors import TurningError
from turning_git.gates.facts import bounded
from turning_git.gates.guards.configuration import configuration_change
from turning_git.gates.guards.scripts import Scripts
from turning_git.gates.guards.suites import weakening
from turning_git.gates.runner import commands_of
from turning_git.record.rules import Fact, Rule

Change = Literal["added", "modified", "deleted"]
ReadBytes = Callable[[str], bytes]


def touched_checks(
    rules: Iterable[Rule],
    changed: Mapping[str, Change],
    read_base: ReadBytes,
    read_now: ReadBytes,
    folder: str = "",
) -> tuple[Fact, ...]:
    """At most one fact for each changed path.

    The readers are also asked for files that may not exist. For those they may return nothing, or
    raise OSError, LookupError or TurningError.
    """
    before, after = _as_text(read_base), _as_text(read_now)
    scripts = Scripts(commands_of(rules), before, folder)

    def fault(path: str, change: Change) -> Fact | None:
        if scripts.include(path, added=change == "added"):
            return Fact(path, "what a rule runs left as it was", change)
        if how := configuration_change(path, change, scripts.words, before, after):
            return Fact(path, "the checks' configuration left as it was", how)
        if how := weakening(path, change, before, after):
            return Fact(path, "existing tests left at full strength", how)
        return None

    return bounded(filter(None, (fault(path, changed[path]) for path in sorted(changed))))


def _as_text(read: ReadBytes) -> Callable[[str], str]:
    @cache
    def text(path: str) -> str:
        with suppress(OSError, LookupError, TurningError):
            return read(path).decode("utf-8-sig", errors="surrogateescape")
        return ""

    return text
