"""Printing where a run stands, or all the shards of a quest."""

from collections.abc import Sequence

from turning_git.cli.terminal.output import say, say_json
from turning_git.coordinator.runs import RecordedRun, read_run
from turning_git.store.repository import RunRefs
from turning_git.views.status.summary import EXIT_CODES, status_text


def print_status(run: RecordedRun, *, json: bool, **more: object) -> int:
    """Returns the exit code that goes with the status. `more` holds further fields of the JSON."""
    worktree = str(run.worktree) if run.worktree else None
    if json:
        say_json(run.summary() | more)
    else:
        say(status_text(run.state, run.status, worktree, run.wait))
    return EXIT_CODES[run.status]


def print_all(name: str, all_refs: Sequence[RunRefs], *, json: bool, **more: object) -> int:
    runs = [read_run(refs) for refs in all_refs]
    if len(runs) == 1:
        return print_status(runs[0], json=json, **more)
    from turning_git.fleet.shard_status import shards_text, summary_of_shards

    summary, fleet = summary_of_shards(name, [run.summary() for run in runs]), runs[0].state.fleet
    temporal = fleet.temporal if fleet else None
    say_json(summary | more) if json else say(shards_text(summary, temporal))
    return EXIT_CODES[summary["status"]]
