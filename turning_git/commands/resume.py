"""`resume`, and the second half of `run`: drive a run until it ends, waits or halts."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from turning_git.commands.scan.rejudge import finish_amending
from turning_git.commands.start.options import Options, budget_with
from turning_git.coordinator import recovery
from turning_git.coordinator.activity import ActivityRecorder
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.event_loop import run_event_loop
from turning_git.coordinator.loop import run_to_end
from turning_git.coordinator.notify import notify
from turning_git.coordinator.orders.delivery import serve
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import RecordedRun, read_run
from turning_git.coordinator.sharing import claim_if_shared
from turning_git.coordinator.writer.journal import Journal
from turning_git.coordinator.writer.lock import open_journal, take_lock
from turning_git.errors import Refused
from turning_git.modes.job_limits import require_jobs_fit
from turning_git.record.events import LimitsChanged
from turning_git.store.lock import RunLock
from turning_git.store.repository import RunRefs
from turning_git.system.sandbox.probe import require_sandbox


def resume(
    refs: RunRefs,
    reporter: Reporter,
    budgets: Options | None = None,
    *,
    trust: bool = False,
    discard: bool = False,
    jobs: int | None = None,
    only: Collection[int] | None = None,
) -> RecordedRun:
    """`only` has the turns of the items to take, if not all."""
    if jobs not in (None, 1):
        state = read_run(refs).state
        require_jobs_fit(state.mode, state.team, jobs or 0)
    lock = take_lock(refs, drives=True)
    with (
        open_journal(lock, ActivityRecorder(refs, reporter)) as journal,
        claim_if_shared(journal, trust=trust),
    ):
        drive_journal(
            journal, lock, budgets or Options(), trust=trust, discard=discard, jobs=jobs, only=only
        )
    return read_run(refs)


def drive_journal(
    journal: Journal,
    lock: RunLock,
    budgets: Options,
    *,
    trust: bool,
    discard: bool = False,
    jobs: int | None = None,
    only: Collection[int] | None = None,
) -> None:
    state = journal.state
    budget = budget_with(state.budget, budgets)
    with _taken_up(journal, trust=trust) as context:
        context.sample = only
        for workspace in context.lasting if discard else ():
            recovery.discard_interrupted_work(workspace)
        if state.status != "cancelled":
            if budget != state.budget:
                journal.record(LimitsChanged(budget=budget))
            lock.announce(drives=True, recovered=True)
            drive(context, jobs)


@contextmanager
def driving(
    refs: RunRefs,
    reporter: Reporter,
    *,
    trust: bool,
    first: Callable[[RunContext], None] = lambda context: None,
) -> Iterator[RunContext]:
    """For a command that changes a run and then drives it, with nobody coming in between.

    `first` may still refuse: whoever detached the command waits until that has returned.
    """
    lock = take_lock(refs, drives=True)
    with (
        open_journal(lock, ActivityRecorder(refs, reporter)) as journal,
        claim_if_shared(journal, trust=trust),
        _taken_up(journal, trust=trust) as context,
    ):
        if journal.state.status == "cancelled":
            hint = "start a new run, or `turning fork` this one"
            raise Refused(f"run {refs.run!r} was cancelled", hint=hint)
        first(context)
        lock.announce(drives=True, recovered=True)
        yield context


def drive(context: RunContext, jobs: int | None = None) -> None:
    async def work(context: RunContext) -> None:
        if halt := await finish_amending(context):
            context.record_stop(halt)
        else:
            await run_to_end(context, jobs)

    seq = context.state.seq
    if context.state.status != "cancelled":
        run_event_loop(context, work)
        notify(context, since=seq)


@contextmanager
def _taken_up(journal: Journal, *, trust: bool) -> Iterator[RunContext]:
    serve(journal)
    require_sandbox(journal.state.definition)
    with recovery.open_context(journal, trust=trust) as context:
        for workspace in context.lasting:
            recovery.record_hand_edits(workspace)
        yield context
