"""Becoming a run's one writer."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from time import monotonic, sleep

from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.sharing import lease_if_shared
from turning_git.coordinator.writer.export_file import ExportFile
from turning_git.coordinator.writer.journal import Journal
from turning_git.errors import OperationalError
from turning_git.modes.registry import mode_of
from turning_git.record.fold import fold
from turning_git.store.checkouts.info import find_worktree
from turning_git.store.checkouts.run_directory import RunDirectory
from turning_git.store.history import History
from turning_git.store.lock import Holder, RunLock
from turning_git.store.log import Log
from turning_git.store.objects.database import Objects
from turning_git.store.repository import RunRefs
from turning_git.store.trust import fingerprint, is_trusted

_WAIT_SECONDS = 10


class RunIsHeld(OperationalError):
    pass


def take_lock(refs: RunRefs, *, drives: bool = False) -> RunLock:
    """Waits a little for a command such as `say`, but not for a loop."""
    lock = RunLock(refs)
    deadline = monotonic() + _WAIT_SECONDS
    while not lock.try_acquire(drives=drives):
        holder = lock.holder()
        if (holder and holder.drives) or monotonic() > deadline:
            raise _busy(refs.run, holder)
        sleep(0.05)
    return lock


def _busy(run: str, holder: Holder | None) -> RunIsHeld:
    if holder and holder.drives:
        return RunIsHeld(
            f"run {run!r} is still running, in process {holder.pid}",
            hint=f"let it finish, or stop it with `turning pause {run}`",
        )
    which = f", in process {holder.pid}" if holder else ""
    return RunIsHeld(
        f"run {run!r} is in use by another turning command{which}",
        hint="try again when that has ended",
    )


@contextmanager
def open_journal(
    lock: RunLock, reporter: Reporter, *, even_if_queued: bool = False, offline: bool = False
) -> Iterator[Journal]:
    """The journal of a run whose lock is held. The lock is released at the end.

    A shared run is fetched first and pushed at each flush, unless `offline`.
    """
    refs, clean = lock.refs, False
    try:
        lease = None if offline else lease_if_shared(refs, reporter)
        with closing(Objects(refs.repository)) as objects:
            history = History(objects, refs.tip())
            if not (lease or offline) and (remote := refs.newer_remote_log(history.tip)):
                raise OperationalError(
                    f"run {refs.run!r} has gone further in {remote}",
                    hint=f"catch up with `git update-ref {refs.log_ref} {remote}`",
                )
            state = fold(history.events(), mode_of)
            if lease and state.fleet and state.fleet.queued and not even_if_queued:
                raise RunIsHeld(
                    f"run {refs.run!r} is still running, on the fleet at {state.fleet.temporal}",
                    hint=f"`turning wait {refs.run}`, or stop it with `turning pause {refs.run}`",
                )
            is_local = refs.log_ref in refs.targets()
            log = Log(refs, objects, history.tip, exists=is_local, warn=reporter.warn)
            log.lease = lease
            log.require_not_checked_out(refs.log_ref)
            with closing_log(log):
                journal = Journal(refs, log, state, reporter)
                _attach_run_directory(journal, history, after_crash=lock.after_crash)
                if is_trusted(refs, fingerprint(next(history.pages()), state)):
                    ExportFile.follow(journal)
                yield journal
        clean = True
    finally:
        lock.release(clean=clean)


@contextmanager
def closing_log(log: Log) -> Iterator[Log]:
    try:
        yield log
        log.tidy()
    finally:
        log.ref_writer.close()


def _attach_run_directory(journal: Journal, history: History, *, after_crash: bool) -> None:
    info = find_worktree(journal.refs)
    if info and info.ready and info.path.is_dir():
        journal.run_directory = RunDirectory(info.path)
        if after_crash or not journal.run_directory.is_current(history):
            journal.run_directory.rebuild(history)
