"""What a worker does with a run that it has been given."""

from contextlib import suppress

from turning_git.commands.remove import erase
from turning_git.commands.resume import drive_journal
from turning_git.commands.start.options import Options
from turning_git.coordinator.activity import ActivityRecorder
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import read_run
from turning_git.coordinator.secrets import redactor_for
from turning_git.coordinator.writer.lock import open_journal, take_lock
from turning_git.errors import NothingToDo, OperationalError, TurningError
from turning_git.fleet.clone.catch_up import NameClash
from turning_git.fleet.clone.claim import WorkerJob, claim, require_current
from turning_git.fleet.clone.fetch import join
from turning_git.record.events import RunHalted
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.info import delete_checkouts, find_worktree
from turning_git.store.remote.remote import Remote
from turning_git.store.remote.shared_runs import remote_of, worker_name
from turning_git.store.repository import RunRefs


def work_on(refs: RunRefs, remote: Remote, job: WorkerJob, reporter: Reporter) -> None:
    """Returns once the run has stopped."""
    tip = remote.tip(refs.log_ref)
    if tip is None:
        hint = "workers and runs must be given the same --remote"
        raise OperationalError(f"{remote.address} has no run {refs.run!r}", hint=hint)
    try:
        join(refs, remote, tip)
    except NameClash:
        if remote_of(refs) != remote or not _set_aside(refs, reporter):
            raise
        join(refs, remote, tip)
    with suppress(NothingToDo):
        lock = take_lock(refs, drives=True)
        with (
            open_journal(lock, ActivityRecorder(refs, reporter), even_if_queued=True) as journal,
            claim(journal, job, trust=True),
        ):
            drive_journal(journal, lock, Options(), trust=True)
        state = journal.state
        if state.status in ("completed", "cancelled") and not state.unrecorded:
            lock = take_lock(refs)
            try:
                delete_checkouts(refs)
            finally:
                lock.release(clean=True)


def give_up(refs: RunRefs, job: WorkerJob, error: TurningError, reporter: Reporter) -> None:
    """Halt a run that no worker can take up, so that every clone can see why."""
    lock = take_lock(refs)
    with open_journal(lock, reporter, even_if_queued=True) as journal:
        if journal.log.lease is None:
            raise error
        require_current(journal.state, job)
        cause = f"{worker_name(refs.repository)} cannot go on: {error}"
        detail, hint = redactor_for(refs, ()).within((cause, error.hint))
        journal.record(RunHalted(reason="setup", detail=detail, hint=hint))


def _set_aside(refs: RunRefs, reporter: Reporter) -> bool:
    """Our copy of a run that the remote has deleted must not block a new one of that name."""
    lock = take_lock(refs)
    try:
        if _has_unrecorded_work(refs):
            return False
        old = refs.tip()
        kept = f"refs/turning/replaced/{refs.run}/{old[:12]}"
        refs.repository.git.run("update-ref", kept, old)
        erase(refs)
    finally:
        lock.release_as_found()
    reporter.warn(f"the remote has a new run of this name; the old log is kept as {kept}")
    return True


def _has_unrecorded_work(refs: RunRefs) -> bool:
    info = find_worktree(refs)
    if not (info and info.ready and info.path.is_dir()):
        return False
    return Checkout(refs, info.path, "work").has_changes() or bool(read_run(refs).state.unrecorded)
