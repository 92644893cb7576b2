"""The loop: pick a turn, run it, and at the end let the gate decide."""

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.interpreter import run_attempt
from turning_git.coordinator.attempt.results import stop_in
from turning_git.coordinator.attempt.stop import stop_short
from turning_git.coordinator.budget import overspent
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.groups import DEFAULT_JOBS, work_in_group
from turning_git.coordinator.integration.merge_in import follow_hand_merge
from turning_git.coordinator.jobs import ParallelJobs, allow_files_for
from turning_git.coordinator.orders.judged_rulings import take_rulings
from turning_git.coordinator.recovery import record_hand_edits
from turning_git.coordinator.verdict.finish import finish, stop_early
from turning_git.record.board import blocker_for_user
from turning_git.record.events import RunWaiting
from turning_git.record.state import State
from turning_git.views.subjects import called
from turning_git.views.text import headline


async def run_to_end(context: RunContext, jobs: int | None = None) -> None:
    state = context.state
    at_once = jobs or state.definition.jobs or DEFAULT_JOBS
    context.throttle.allow(at_once)
    while not state.schedule_over:
        await take_rulings(context)
        if halt := await follow_hand_merge(context.main):
            return context.record_stop(halt)
        assignment = next(context.upcoming(), None)
        if reason := _reason_to_wait(context):
            return context.record_stop(reason)
        if assignment is None and not state.group:
            if state.mode.has_items:  # its attempts may never have looked at the files
                record_hand_edits(context.main)
            if stop := stop_short(context):
                return context.record_stop(stop)
            break
        if await stop_early(context):
            return None
        if assignment and (halt := overspent(state)):
            return context.record_stop(halt)
        if assignment is None or state.group or state.due_group:
            allow_files_for(at_once)
            stop = await work_in_group(context, context.main)
        elif jobs and jobs > 1 and _items_can_go_together(state):
            items = ParallelJobs(
                context, lambda: bool(_reason_to_wait(context) or overspent(state))
            )
            stop = await items.work(jobs)
        else:
            attempt = Attempt(state, assignment, "loop", (context, context.main))
            stop = stop_in(await run_attempt(attempt))
        if stop:
            return context.record_stop(stop)
    return await finish(context)


def _items_can_go_together(state: State) -> bool:
    """An item that was begun in the code itself must end first."""
    return state.mode.has_items and not (state.mode.holds_edits and state.progress)


def _reason_to_wait(context: RunContext) -> RunWaiting | None:
    if blocker := blocker_for_user(context.state):
        who = called(context.state, blocker.sender)
        detail = f"{who} sent the blocker {blocker.id}: {headline(blocker.body, 200)}"
        return RunWaiting(reason="blocker", detail=detail)
    return RunWaiting(reason="paused", detail="paused") if context.throttle.is_paused else None
