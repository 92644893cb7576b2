"""Starting each task when those before it have landed, and a job and some budget are free."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from queue import SimpleQueue

from turning_git.commands.tasks.backlog import Backlog
from turning_git.commands.tasks.budget import Amounts, spent_on, unclaimed
from turning_git.commands.tasks.job import Job, Shared
from turning_git.commands.tasks.standing import Standing, Survey
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.workspace.checks import RUN_AMONG
from turning_git.errors import TurningError


@dataclass(frozen=True)
class _UnderWay:
    job: Job
    thread: threading.Thread
    spent_before: Amounts
    share: Amounts
    place: int
    """From 1, and unlike that of any other task under way."""

    @property
    def ceiling(self) -> Amounts:
        return {name: self.spent_before[name] + more for name, more in self.share.items()}


class Scheduler:
    """Each job has a thread, which is the one writer of its run. The rest is on the caller's."""

    def __init__(self, backlog: Backlog, reporter_for: Callable[[str], Reporter]) -> None:
        self._backlog, self._reporter_for = backlog, reporter_for
        self._survey, self._shared = Survey(backlog), Shared(backlog.branch)
        self._under_way: dict[str, _UnderWay] = {}
        self._ended: SimpleQueue[tuple[str, Exception | None]] = SimpleQueue()
        self._stopped_at: dict[str, str | None] = {}
        """The tip of each task's log when its job ended. Only news brings another job."""
        self._problems: dict[str, TurningError] = {}

    def standings(self) -> list[Standing]:
        return [
            replace(each, problem=each.problem or self._problems.get(each.task.name))
            for each in self._survey.standings()
        ]

    def work(self) -> None:
        try:
            self._launch(self.standings())
            while self._under_way:
                self._launch(self._take_in(*self._ended.get()))
        finally:
            self._shared.interrupted.set()
            # A job that is still starting its run has recorded nothing, and ends with the process.
            for each in self._under_way.values():
                while each.job.is_driving:
                    each.thread.join(0.05)

    def _launch(self, standings: Sequence[Standing]) -> None:
        held = {name: each.ceiling for name, each in self._under_way.items()}
        free = unclaimed(self._backlog.budget, standings, held)
        landed = {each.task.name for each in standings if each.landed}
        due = [
            each
            for each in standings
            if each.task.name not in held
            and (each.landed or landed.issuperset(each.task.after))
            and (each.landed or each.may_land or all(free.values()))
            and self._stopped_at.get(each.task.name, "") != _tip_of(each)
            and each.has_work()
        ][: self._backlog.jobs - len(held)]
        for each in due:
            self._begin(each, {name: amount / len(due) for name, amount in free.items()})

    def _begin(self, standing: Standing, share: Amounts) -> None:
        name = standing.task.name
        job = Job(standing, share, self._shared, self._reporter_for(name))
        jobs, taken = self._backlog.jobs, {each.place for each in self._under_way.values()}
        place = next(place for place in count(1) if place not in taken)

        def work() -> None:
            RUN_AMONG.set((place, jobs))
            try:
                job.work()
            except Exception as error:
                self._ended.put((name, error))
            else:
                self._ended.put((name, None))

        thread = threading.Thread(target=work, daemon=True)
        self._under_way[name] = _UnderWay(job, thread, spent_on(standing), share, place)
        thread.start()

    def _take_in(self, name: str, error: Exception | None) -> list[Standing]:
        ended = self._under_way.pop(name)
        if isinstance(error, TurningError):
            self._problems[name] = error
            self._reporter_for(name).warn(str(error))
        elif error:
            raise error
        standings = self.standings()
        standing = next(each for each in standings if each.task.name == name)
        stop = standing.run.state.stop if standing.run else None
        # It has used up only its share, so it may have another.
        could_go_on = spent_on(standing) != ended.spent_before or not all(ended.share.values())
        if not (stop and stop.reason == "budget" and could_go_on):
            self._stopped_at[name] = _tip_of(standing)
        return standings


def _tip_of(standing: Standing) -> str | None:
    return standing.run.tip if standing.run else None
