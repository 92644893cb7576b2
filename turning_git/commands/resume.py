"""The three ways into an attempt: `resume`, `next` and `submit`."""

import asyncio
from functools import partial

from turning_git.commands.start.options import Options
from turning_git.coordinator.activity import ActivityRecorder
from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.interpreter import run_attempt
from turning_git.coordinator.budget import budget_with
from turning_git.coordinator.event_loop import run_event_loop
from turning_git.coordinator.finish import finish
from turning_git.coordinator.jobs import require_jobs_fit
from turning_git.coordinator.loop import run_to_end
from turning_git.coordinator.notify import notify
from turning_git.coordinator.orders.delivery import serve
from turning_git.coordinator.recovery import discard_interrupted_work, open_desk, record_hand_edits
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import RecordedRun, read_run
from turning_git.coordinator.workspace.workspace import Desk
from turning_git.coordinator.writer.lock import take_lock, writing
from turning_git.errors import NothingToDo, Refused, TurningError
from turning_git.fleet.clone.claim import WorkerJob, claiming
from turning_git.modes.registry import mode_of
from turning_git.outbox.intake import Outbox
from turning_git.record.events import AttemptRecorded, LimitsChanged
from turning_git.record.layout import OUTBOX, RUN_DIR
from turning_git.record.mode import Assignment
from turning_git.record.state import State
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.repository import RunRefs
from turning_git.views.text import counted


def resume(
    refs: RunRefs,
    reporter: Reporter,
    budgets: Options | None = None,
    *,
    trust: bool = False,
    discard: bool = False,
    jobs: int = 1,
    job: WorkerJob | None = None,
) -> RecordedRun:
    if jobs != 1:
        require_jobs_fit(read_run(refs).state.definition, jobs)
    lock = take_lock(refs, "resume", drives=True)
    with (
        writing(refs, lock, ActivityRecorder(refs, reporter), even_if_queued=bool(job)) as journal,
        claiming(journal, job, trust=trust),
    ):
        state = journal.state
        serve(journal)
        budget = budget_with(state.budget, budgets or Options())
        with open_desk(journal, trust=trust) as desk:
            record_hand_edits(desk)
            if discard:
                discard_interrupted_work(desk)
            if state.status != "cancelled":
                if budget != state.budget:
                    journal.record(LimitsChanged(budget=budget))
                lock.announce("resume", drives=True, recovered=True)
                seq = state.seq
                run_event_loop(desk, partial(run_to_end, jobs=jobs))
                notify(desk, since=seq)
    return read_run(refs)


def next_prompt(run: RecordedRun, *, cold: bool = False) -> str:
    attempt = Attempt(run.state, _upcoming(run.state), "next", cold=cold)
    asyncio.run(run_attempt(attempt))
    return attempt.envelope


def not_taken_in(run: RecordedRun) -> list[str]:
    """What is in the worktree but not yet in the log, and so not in the prompt."""
    if run.worktree is None:
        return []
    warnings = []
    if Checkout(run.refs, run.worktree, "work").has_changes():
        warnings.append("the worktree has edits that are not recorded yet")
    if waiting := Outbox(run.worktree / RUN_DIR / OUTBOX, ()).count_waiting():
        warnings.append(f"the outbox has {counted(waiting, 'file')} not taken in yet")
    return warnings


def submit(refs: RunRefs, result: str, reporter: Reporter) -> AttemptRecorded:
    """Judge a result made by hand, with whatever is in the worktree and the outbox."""
    if not result.strip():
        raise TurningError("the result is blank", hint="say what you did, on stdin or in a file")
    with writing(refs, take_lock(refs, "submit"), reporter) as journal:
        state = journal.state
        _upcoming(state)
        with open_desk(journal) as desk:
            attempt = Attempt(state, _upcoming(state), "submit", desk, submission=result)

            async def take_turn(desk: Desk) -> None:
                await run_attempt(attempt)
                if attempt.stop:
                    desk.record_stop(attempt.stop)
                elif not next(desk.mode.upcoming(state), None):
                    await finish(desk)

            seq = state.seq
            run_event_loop(desk, take_turn)
            notify(desk, since=seq)
    if attempt.recorded is None:
        raise Refused("the run was cancelled while this was judged", hint="see `turning status`")
    return attempt.recorded


def _upcoming(state: State) -> Assignment:
    is_over = state.schedule_over or state.status == "cancelled"
    assignment = None if is_over else next(mode_of(state.definition).upcoming(state), None)
    if assignment is None:
        raise NothingToDo(f"run {state.run!r} has no turn left", hint="see `turning status`")
    return assignment
