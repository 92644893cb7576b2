"""Several items of a quest at once. Each job is a task on the one writer's thread."""

import asyncio
from collections.abc import Callable

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.interpreter import run_attempt
from turning_git.coordinator.attempt.results import stop_in
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.integration.items import turn_to_edit
from turning_git.coordinator.recovery import record_hand_edits
from turning_git.coordinator.workspace import job_workspaces
from turning_git.coordinator.workspace.checks import SetupFailed
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.record.events import Stop
from turning_git.system.processes.supervisor import allow_open_files

_OWN_FILES, _FILES_PER_JOB = 64, 16


def allow_files_for(jobs: int) -> None:
    allow_open_files(_OWN_FILES + jobs * _FILES_PER_JOB)


class ParallelJobs:
    def __init__(self, context: RunContext, must_stop: Callable[[], bool]) -> None:
        self._context, self._must_stop = context, must_stop
        self._turns = (assignment.turn for assignment in context.upcoming())
        self._next = next(self._turns, None)
        self._stop: Stop | None = None

    async def work(self, jobs: int) -> Stop | None:
        """Until no item is left or there is a reason to stop, and all attempts have ended."""
        context = self._context
        allow_files_for(jobs)
        try:
            async with asyncio.TaskGroup() as group:
                # With edits, the main workspace holds only what has passed.
                if not (edits := context.state.mode.holds_edits):
                    group.create_task(self._job(context.main))
                await self._add_jobs(group, jobs, running=int(not edits))
                if edits and not context.jobs:
                    group.create_task(self._job(context.main))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        job_workspaces.clear_job_workspaces(context.main, context.jobs)
        record_hand_edits(context.main)
        if not context.throttle.is_paused:
            context.throttle.stopping.clear()
        return self._stop

    async def _add_jobs(self, group: asyncio.TaskGroup, jobs: int, running: int) -> None:
        """One by one, since a `setup` need not be safe to run beside itself."""
        context = self._context
        for number in range(2, jobs - running + 2):
            await asyncio.sleep(0)  # the last job takes its item
            if self._next is None or context.throttle.stopping.is_set():
                return
            try:
                context.jobs.append(
                    await job_workspaces.open_job_workspace(context.main, context.guard, number)
                )
            except SetupFailed as error:
                count = max(running + len(context.jobs), 1)
                context.journal.reporter.warn(f"going on with {count} of {jobs} jobs: {error}")
                return
            group.create_task(self._job(context.jobs[-1]))

    async def _job(self, workspace: Workspace) -> None:
        state = workspace.state
        while await self._may_begin() and (turn := self._next):
            self._next = next(self._turns, None)
            while state.is_open(turn) and await self._may_begin():
                async with turn_to_edit(self._context, workspace, turn):
                    assignment = state.mode.assignment(state, turn)
                    attempt = Attempt(state, assignment, "loop", (self._context, workspace))
                    stop = stop_in(await run_attempt(attempt))
                self._stop = self._stop or stop

    async def _may_begin(self) -> bool:
        throttle = self._context.throttle
        if not self._stop:
            await throttle.rest()
        if self._stop or self._must_stop():
            throttle.stopping.set()
        return not throttle.stopping.is_set()
