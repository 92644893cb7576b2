"""What a worker does with a run that it has been given."""

from contextlib import suppress

from turning_git.commands.remove import erase
from turning_git.commands.resume import resume
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import read_run
from turning_git.coordinator.workspace.checks import redactor_for
from turning_git.coordinator.writer.lock import take_lock, writing
from turning_git.errors import NothingToDo, OperationalError, TurningError
from turning_git.fleet.clone.catch_up import Namesake
from turning_git.fleet.clone.claim import Shift, require_current
from turning_git.fleet.clone.fetch import join
from turning_git.record.events import RunHalted
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.info import delete_checkouts, find_home
from turning_git.store.remote.remote import Remote
from turning_git.store.remote.shared_runs import remote_of, worker_name
from turning_git.store.repository import Place


def work_on(place: Place, remote: Remote, shift: Shift, reporter: Reporter) -> None:
    """Returns once the run has stopped."""
    tip = remote.tip(place.log_ref)
    if tip is None:
        hint = "workers and runs must be given the same --remote"
        raise OperationalError(f"{remote.address} has no run {place.run!r}", hint=hint)
    try:
        join(place, remote, tip)
    except Namesake:
        if remote_of(place) != remote or not _set_aside(place, reporter):
            raise
        join(place, remote, tip)
    with suppress(NothingToDo):
        state = resume(place, reporter, trust=True, shift=shift).state
        if state.status in ("completed", "cancelled") and not state.unrecorded:
            lock = take_lock(place, "remove")
            try:
                delete_checkouts(place)
            finally:
                lock.release(clean=True)


def give_up(place: Place, shift: Shift, error: TurningError, reporter: Reporter) -> None:
    """Halt a run that no worker can take up, so that every clone can see why."""
    lock = take_lock(place, "worker")
    with writing(place, lock, reporter, even_if_queued=True) as journal:
        if journal.log.lease is None:
            raise error
        require_current(journal.state, shift)
        cause = f"{worker_name(place.repository)} cannot go on: {error}"
        detail, hint = redactor_for(place, ()).within((cause, error.hint))
        journal.record(RunHalted(reason="setup", detail=detail, hint=hint))


def _set_aside(place: Place, reporter: Reporter) -> bool:
    """Our copy of a run that the remote has deleted must not block a new one of that name."""
    lock = take_lock(place, "remove")
    try:
        if _has_unrecorded_work(place):
            return False
        old = place.tip()
        kept = f"refs/turning/replaced/{place.run}/{old[:12]}"
        place.repository.git.run("update-ref", kept, old)
        erase(place)
    finally:
        lock.release_as_found()
    reporter.warn(f"the remote has a new run of this name; the old log is kept as {kept}")
    return True


def _has_unrecorded_work(place: Place) -> bool:
    home = find_home(place)
    if not (home and home.ready and home.path.is_dir()):
        return False
    return Checkout(place, home.path, "work").has_changes() or bool(
        read_run(place).state.unrecorded
    )
