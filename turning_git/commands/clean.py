"""`clean`: remove what the runs that are over have left behind."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from turning_git.commands.remove import has_unlanded_work, remove
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import RecordedRun, all_runs
from turning_git.errors import TurningError

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_AGE = re.compile(
    r"(\d{1,6}(?:\.\d+)?)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)"
)


@dataclass(frozen=True)
class Cleaned:
    run: str
    removed: str | None
    """`worktree` or `run`; None if it was kept."""
    why: str


def clean(
    where: Path, reporter: Reporter, *, purge: bool, older_than: str | None, dry_run: bool
) -> Iterator[Cleaned]:
    cutoff = datetime.now(UTC) - _age(older_than or "0s")
    for run in all_runs(where):
        try:
            why = _why_it_is_over(run)
            if why and datetime.fromisoformat(run.state.last_at) <= cutoff:
                yield from _clean(run, why, reporter, purge=purge, dry_run=dry_run)
        except TurningError as error:
            yield Cleaned(run.name, None, str(error))


def _clean(
    run: RecordedRun, why: str, reporter: Reporter, *, purge: bool, dry_run: bool
) -> Iterator[Cleaned]:
    if run.has_stray_edits:
        yield Cleaned(run.name, None, "its worktree has edits that have not landed")
        return
    is_local = run.refs.log_ref in run.refs.targets()
    is_whole = purge and is_local and not has_unlanded_work(run.refs, run.state)
    if purge and is_local and not is_whole:
        why += "; its branches stay, since its work is on none of yours"
    if is_whole or run.worktree:
        if not dry_run:
            remove(run.refs, reporter, purge=is_whole, force=False)
        yield Cleaned(run.name, "run" if is_whole else "worktree", why)
    elif purge and is_local:
        yield Cleaned(run.name, None, why)


def _why_it_is_over(run: RecordedRun) -> str | None:
    state = run.state
    if run.was_live or (state.pull_request and state.pull_request.state in ("open", "draft")):
        return None
    if state.has_landed and (state.ending or state.cancellation):
        return "it has landed"
    return "it was cancelled" if state.cancellation else None


def _age(typed: str) -> timedelta:
    if not (found := _AGE.fullmatch(typed.strip().lower())):
        hint = "give a number and a unit, as in 12h, 7d or 2w"
        raise TurningError(f"--older-than cannot be {typed[:80]!r}", hint=hint)
    return min(timedelta(**{_UNITS[found[2][0]]: float(found[1])}), timedelta(days=100_000))
