"""The loop: pick a turn, run it, and at the end let the gate decide."""

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.interpreter import run_attempt
from turning_git.coordinator.budget import overspent
from turning_git.coordinator.finish import finish, stop_if_passing
from turning_git.coordinator.jobs import ParallelJobs
from turning_git.coordinator.workspace.workspace import Desk
from turning_git.record.board import blocker_for_user
from turning_git.record.events import RunWaiting
from turning_git.views.text import headline


async def run_to_end(desk: Desk, jobs: int = 1) -> None:
    state = desk.state
    while not state.schedule_over:
        assignment = next(desk.mode.upcoming(state), None)
        if reason := _reason_to_wait(desk):
            return desk.record_stop(reason)
        if assignment is None or await stop_if_passing(desk):
            break
        if halt := overspent(state):
            return desk.record_stop(halt)
        if jobs > 1:
            items = ParallelJobs(desk, lambda: bool(_reason_to_wait(desk) or overspent(state)))
            stop = await items.work(jobs)
        else:
            attempt = Attempt(state, assignment, "loop", desk)
            await run_attempt(attempt)
            stop = attempt.stop
        if stop:
            return desk.record_stop(stop)
    return await finish(desk)


def _reason_to_wait(desk: Desk) -> RunWaiting | None:
    if blocker := blocker_for_user(desk.state):
        detail = f"{blocker.sender} is blocked ({blocker.id}): {headline(blocker.body, 200)}"
        return RunWaiting(reason="blocker", detail=detail)
    return RunWaiting(reason="paused", detail="paused") if desk.throttle.is_paused else None
