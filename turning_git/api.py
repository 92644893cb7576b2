"""What `turning_git` exports for planning, starting and reading runs, in plain data."""

import json
import logging
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from turning_git.commands import resume
from turning_git.commands.start import create
from turning_git.commands.start.options import Options
from turning_git.coordinator import runs
from turning_git.coordinator.reporter import Reporter
from turning_git.language import parser
from turning_git.record.events import encode
from turning_git.store.repository import RunRefs
from turning_git.views.plan import plan_data

_logger = logging.getLogger("turning_git")


class Run:
    """A handle on a run, from `open_run` or `start_run`. Each read sees the record as it is now."""

    def __init__(self, refs: RunRefs) -> None:
        self._refs = refs

    def __repr__(self) -> str:
        return f"<Run {self.name!r}>"

    @property
    def name(self) -> str:
        return self._refs.run

    @property
    def status(self) -> str:
        return runs.read_run(self._refs).status

    def summary(self) -> dict[str, Any]:
        """What `turning status --json` prints."""
        return runs.read_run(self._refs).summary()

    def events(self) -> Iterator[dict[str, Any]]:
        """The events so far, oldest first, as the record's JSON has them."""
        return (json.loads(encode(event)) for event in runs.read_run(self._refs).events())

    def resume(
        self,
        *,
        max_usd: float | None = None,
        max_tokens: int | None = None,
        max_minutes: float | None = None,
        jobs: int = 1,
    ) -> str:
        """Drive the run until it ends, waits or halts, and return its status."""
        budgets = Options(max_usd=max_usd, max_tokens=max_tokens, max_minutes=max_minutes)
        more = None if jobs == 1 else jobs  # the default leaves a team's groups as they were set
        return resume.resume(self._refs, _Logging(), budgets, jobs=more).status


def parse(expression: str) -> dict[str, Any]:
    """The expression's tree, as under "tree" in `turning plan --json`."""
    tree: dict[str, Any] = plan(expression, limit=0)["tree"]
    return tree


def plan(expression: str, *, limit: int = 1000) -> dict[str, Any]:
    """What `turning plan --json` prints: the tree, the counts and the first `limit` turns."""
    return plan_data(parser.parse(expression), limit)


def open_run(name: str | None = None, *, directory: str | PathLike[str] = ".") -> Run:
    """A run of the repository around `directory`; by default the one that `turning` would pick."""
    return Run(runs.find_run(name, Path(directory).absolute()))


def start_run(
    expression: str,
    *,
    directory: str | PathLike[str] = ".",
    goal: str | None = None,
    name: str | None = None,
    base: str | None = None,
    agent: str | None = None,
    setup: str | None = None,
    checks: Sequence[str] = (),
    protect: Sequence[str] = (),
    gate: str | PathLike[str] | None = None,
    sandbox: bool | None = None,
) -> Run:
    """Create a run, as `turning start` does. No agent is launched until `resume`."""
    if isinstance(checks, str) or isinstance(protect, str):
        raise TypeError("`checks` and `protect` take a list of strings, not one string")
    where = Path(directory).absolute()
    options = Options(
        goal=goal,
        name=name,
        base=base,
        agent=agent,
        setup=setup,
        checks=checks,
        protect=protect,
        gate=None if gate is None else where / gate,
        sandbox=sandbox,
    )
    return Run(create.start(expression, options, where, _Logging()))


class _Logging(Reporter):
    def note(self, text: str) -> None:
        _logger.info(text)

    def warn(self, text: str) -> None:
        _logger.warning(text)
