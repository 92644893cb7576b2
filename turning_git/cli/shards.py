"""Reporting on what a name stands for: one run, or all the shards of a quest."""

from collections.abc import Sequence
from typing import Any, NoReturn

from typer import Exit

from turning_git.cli.drive import print_status
from turning_git.cli.output import say, say_json
from turning_git.coordinator.runs import Run, read_run
from turning_git.store.repository import Place
from turning_git.views.shards import shards_text, summary_of_shards
from turning_git.views.summary import EXIT_CODES


def summary_of_all(name: str, places: Sequence[Place]) -> dict[str, Any]:
    return _summary(name, [read_run(place) for place in places])


def print_all(name: str, places: Sequence[Place], *, json: bool) -> int:
    """Returns the exit code that goes with the status."""
    runs = [read_run(place) for place in places]
    if len(runs) == 1:
        print_status(runs[0], json=json)
        return EXIT_CODES[runs[0].status]
    summary, fleet = _summary(name, runs), runs[0].state.fleet
    say_json(summary) if json else say(shards_text(summary, fleet.temporal if fleet else None))
    return EXIT_CODES[summary["status"]]


def exit_with_all(name: str, places: Sequence[Place], *, json: bool) -> NoReturn:
    raise Exit(print_all(name, places, json=json))


def _summary(name: str, runs: Sequence[Run]) -> dict[str, Any]:
    summaries = [run.summary() for run in runs]
    return summaries[0] if len(runs) == 1 else summary_of_shards(name, summaries)
