"""Printing where a run stands, or all the shards of a quest."""

from collections.abc import Sequence
from typing import Any, NoReturn

from typer import Exit

from turning_git.cli.terminal.output import say, say_json
from turning_git.coordinator.runs import RecordedRun, read_run
from turning_git.store.repository import RunRefs
from turning_git.views.summary import EXIT_CODES, status_text


def print_status(run: RecordedRun, *, json: bool) -> int:
    """Returns the exit code that goes with the status."""
    worktree = str(run.worktree) if run.worktree else None
    say_json(run.summary()) if json else say(status_text(run.state, run.status, worktree, run.wait))
    return EXIT_CODES[run.status]


def summary_of_all(name: str, all_refs: Sequence[RunRefs]) -> dict[str, Any]:
    return _summary(name, [read_run(refs) for refs in all_refs])


def print_all(name: str, all_refs: Sequence[RunRefs], *, json: bool) -> int:
    runs = [read_run(refs) for refs in all_refs]
    if len(runs) == 1:
        return print_status(runs[0], json=json)
    from turning_git.fleet.shard_status import shards_text

    summary, fleet = _summary(name, runs), runs[0].state.fleet
    say_json(summary) if json else say(shards_text(summary, fleet.temporal if fleet else None))
    return EXIT_CODES[summary["status"]]


def exit_with_all(name: str, all_refs: Sequence[RunRefs], *, json: bool) -> NoReturn:
    raise Exit(print_all(name, all_refs, json=json))


def _summary(name: str, runs: Sequence[RecordedRun]) -> dict[str, Any]:
    summaries = [run.summary() for run in runs]
    from turning_git.fleet.shard_status import summary_of_shards

    return summaries[0] if len(runs) == 1 else summary_of_shards(name, summaries)
