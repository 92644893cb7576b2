"""Several items of a quest at once. Each job is a task on the one writer's thread."""

import asyncio
from collections.abc import Callable

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.interpreter import run_attempt
from turning_git.coordinator.recovery import record_hand_edits
from turning_git.coordinator.workspace.checks import SetupFailed
from turning_git.coordinator.workspace.job_workspaces import clear_side_desks, open_side_desk
from turning_git.coordinator.workspace.workspace import Desk
from turning_git.errors import TurningError
from turning_git.modes.quest import assignment_of
from turning_git.record.definition import Definition
from turning_git.record.events import Stop
from turning_git.system.processes.supervisor import allow_open_files

MOST_JOBS = 128
_OWN_FILES, _FILES_PER_JOB = 64, 16


def require_jobs_fit(definition: Definition, jobs: int) -> None:
    if not 1 <= jobs <= MOST_JOBS:
        raise TurningError(f"--jobs cannot be {jobs}", hint=f"give 1 to {MOST_JOBS}")
    if jobs > 1 and definition.quest is None:
        raise TurningError(
            "--jobs is for quests; a team takes turns", hint="leave it out, or start several runs"
        )
    if jobs > 1 and definition.quest and definition.quest.edits:
        raise TurningError(
            "with `edits: true` each item starts from the last one's code, so --jobs cannot apply",
            hint="leave it out",
        )


class ParallelJobs:
    def __init__(self, desk: Desk, must_stop: Callable[[], bool]) -> None:
        self._desk, self._must_stop = desk, must_stop
        self._turns = (assignment.turn for assignment in desk.mode.upcoming(desk.state))
        self._next = next(self._turns, None)
        self._stop: Stop | None = None

    async def work(self, jobs: int) -> Stop | None:
        """Until no item is left or there is a reason to stop, and all attempts have ended."""
        desk = self._desk
        allow_open_files(_OWN_FILES + jobs * _FILES_PER_JOB)
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._job(desk))
                await self._add_jobs(group, jobs)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        clear_side_desks(desk)
        record_hand_edits(desk)
        if not desk.throttle.is_paused:
            desk.throttle.stopping.clear()
        return self._stop

    async def _add_jobs(self, group: asyncio.TaskGroup, jobs: int) -> None:
        """One by one, since a `setup` need not be safe to run beside itself."""
        for number in range(2, jobs + 1):
            await asyncio.sleep(0)  # the last job takes its item
            if self._next is None or self._desk.throttle.stopping.is_set():
                return
            try:
                group.create_task(self._job(await open_side_desk(self._desk, number)))
            except SetupFailed as error:
                self._desk.reporter.warn(f"going on with {number - 1} of {jobs} jobs: {error}")
                return

    async def _job(self, desk: Desk) -> None:
        state = desk.state
        while await self._may_begin() and (turn := self._next):
            self._next = next(self._turns, None)
            while turn not in state.outcomes and await self._may_begin():
                attempt = Attempt(state, assignment_of(state, turn), "loop", desk)
                await run_attempt(attempt)
                self._stop = self._stop or attempt.stop

    async def _may_begin(self) -> bool:
        throttle = self._desk.throttle
        if not self._stop:
            await throttle.rest()
        if self._stop or self._must_stop():
            throttle.stopping.set()
        return not throttle.stopping.is_set()
