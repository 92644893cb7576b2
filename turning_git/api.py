"""What `turning_git` exports for planning, starting, steering and reading runs, in plain data."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from turning_git.commands import approve, land, resume, retry
from turning_git.commands.scan import create as scanning
from turning_git.commands.start import create
from turning_git.commands.start.options import Options
from turning_git.coordinator import runs
from turning_git.coordinator.orders.delivery import give, require_user
from turning_git.coordinator.reporter import Reporter
from turning_git.errors import TurningError
from turning_git.language import parser
from turning_git.modes.sample import chosen_items
from turning_git.outbox.inbox import Decide, ItemRuling, Order
from turning_git.record.events import encode
from turning_git.store.remote.shared_runs import remote_of
from turning_git.store.repository import RunRefs
from turning_git.views.plan import plan_data
from turning_git.views.quest.changes import change_lines
from turning_git.views.results.plain_data import results_of

_logger = logging.getLogger("turning_git")


class Run:
    """A handle on a run, from `open_run`, `start_run` or `scan`. Each read sees it as it is now."""

    def __init__(self, refs: RunRefs) -> None:
        self._refs = refs

    def __repr__(self) -> str:
        return f"<Run {self.name!r}>"

    @property
    def name(self) -> str:
        return self._refs.run

    @property
    def status(self) -> str:
        return self._read().status

    def summary(self) -> dict[str, Any]:
        """What `turning status --json` prints."""
        return self._read().summary()

    def events(self) -> Iterator[dict[str, Any]]:
        """The events so far, oldest first, as the record's JSON has them."""
        return (json.loads(encode(event)) for event in self._read().events())

    def resume(
        self,
        *,
        max_usd: float | None = None,
        max_tokens: int | None = None,
        max_minutes: float | None = None,
        jobs: int = 1,
        sample: int | None = None,
    ) -> str:
        """Drive the run until it ends, waits or halts, and return its status."""
        budgets = Options(max_usd=max_usd, max_tokens=max_tokens, max_minutes=max_minutes)
        more = None if jobs == 1 else jobs  # the default leaves a team's groups as they were set
        only = None if sample is None else chosen_items(self._read().state, sample, None)
        return resume.resume(self._refs, _Logging(), budgets, jobs=more, only=only).status

    def results(self) -> list[dict[str, Any]]:
        """Every item of a quest, in the order of its list."""
        return results_of(self._read().state)

    def retry(
        self, items: Sequence[str] = (), *, state: str | None = None, agent: str | None = None
    ) -> list[str]:
        """Give items fresh tries, as `turning retry` does, and return their ids."""
        states = [] if state is None else [state]
        return retry.retry(self._refs, states, _ids(items), agent, _Logging())

    def approve(
        self, items: Sequence[str] | Mapping[str, object] | None = None, *, note: str = ""
    ) -> None:
        """Approve these items, or else the whole run. A mapping gives each a corrected answer."""
        if isinstance(items, Mapping):
            rulings = [
                ItemRuling(str(id_), True, _as_text(answer)) for id_, answer in items.items()
            ]
            self._rule(rulings, note)
        elif items is not None:
            self._rule([ItemRuling(id_, approved=True) for id_ in _ids(items)], note)
        elif not approve.go_on(self._read(), note, _Logging()):
            self._send(Decide(approved=True, note=note))

    def reject(self, items: Sequence[str] | None = None, *, note: str = "") -> None:
        """Turn down these items, or else the whole run."""
        if items is None:
            self._send(Decide(approved=False, note=note))
        else:
            self._rule([ItemRuling(id_, approved=False) for id_ in _ids(items)], note)

    def land(self, *, message: str | None = None, branch: str | None = None) -> str | None:
        """Commit the work as `turning land` does. Returns the commit that it last landed as."""
        require_user("land")
        options = land.LandOptions(message=message, branch=branch)
        _logger.info(land.land(self._refs, options, _Logging()))
        landed = self._read().state.landed
        return landed.commit if landed else None

    def _read(self) -> runs.RecordedRun:
        return runs.read_run(self._refs)

    def _rule(self, rulings: list[ItemRuling], note: str) -> None:
        require_user("approve")
        _logger.info(approve.rule_on_items(self._read(), rulings, note, self._send, _Logging()))

    def _send(self, order: Order) -> str:
        require_user("approve")
        if not remote_of(self._refs):
            return give(self._refs, order, _Logging())
        from turning_git.fleet.orders.send import steer

        return steer(self._refs, order, _Logging())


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


def scan(
    quest: str | PathLike[str],
    *,
    rows: Iterable[Mapping[str, object]] | None = None,
    directory: str | PathLike[str] = ".",
    name: str | None = None,
    agent: str | None = None,
    sandbox: bool | None = None,
    update: bool = False,
    rejudge: bool = False,
) -> Run:
    """Create, add to or amend a quest, as `turning scan` does. `rows` replace the file's list."""
    where, options = Path(directory).absolute(), Options(name=name, agent=agent, sandbox=sandbox)
    refs, changes = scanning.scan(
        where / quest, options, where, _Logging(), rows=rows, update=update, rejudge=rejudge
    )
    for line in change_lines(changes):
        _logger.info(line)
    return Run(refs)


def _ids(items: Sequence[str]) -> list[str]:
    if isinstance(items, str):
        raise TypeError("`items` takes a list of ids, not one string")
    return [str(id_) for id_ in items]


def _as_text(answer: object) -> str:
    if isinstance(answer, str):
        return answer
    try:
        written = msgspec.json.Encoder(decimal_format="number").encode(answer)
        return msgspec.json.format(written.decode(), indent=0)
    except (TypeError, ValueError, msgspec.MsgspecError) as error:
        hint = "give text, or dicts and lists of text, numbers and dates"
        raise TurningError(f"an answer cannot be written as JSON: {error}", hint=hint) from None


class _Logging(Reporter):
    def note(self, text: str) -> None:
        _logger.info(text)

    def warn(self, text: str) -> None:
        _logger.warning(text)
