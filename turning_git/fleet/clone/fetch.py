"""Fetching a shared run before it is read."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Event, Thread
from time import monotonic, sleep

from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.writer.lock import RunIsHeld, open_journal, take_lock
from turning_git.coordinator.writer.rebuild import rebuild_refs
from turning_git.errors import TurningError
from turning_git.fleet.clone.catch_up import catch_up
from turning_git.fleet.timeout import poll_seconds
from turning_git.store.remote import shared_runs
from turning_git.store.remote.remote import Remote, Unreachable
from turning_git.store.remote.shared_runs import is_queued
from turning_git.store.repository import Repository, RunRefs


class _Logged(Reporter):
    def warn(self, text: str) -> None:
        logging.getLogger("turning_git").warning("warning: %s", text)


def refresh(all_refs: Sequence[RunRefs], *, lenient: bool = False) -> None:
    """Without the remote, a run that had stopped is still worth reading. One under way is not."""
    try:
        fetch_news(all_refs)
    except TurningError as error:
        if not lenient and (not isinstance(error, Unreachable) or any(map(is_queued, all_refs))):
            raise
        _Logged().warn(f"{error}; going by what was last fetched")


class Refresher:
    """For those who follow runs: fetches now and then, and sits out an outage."""

    def __init__(self, all_refs: Sequence[RunRefs], warn: Callable[[str], None] = lambda _: None):
        self._all_refs, self._warn = (
            [refs for refs in all_refs if shared_runs.remote_of(refs)],
            warn,
        )
        self._last, self._is_cut_off = monotonic(), False

    def poll(self) -> None:
        if not self._all_refs or monotonic() - self._last < poll_seconds():
            return
        try:
            fetch_news(self._all_refs)
            self._is_cut_off = False
        except Unreachable as error:
            if not self._is_cut_off:
                self._warn(f"{error}; waiting for it")
            self._is_cut_off = True
        self._last = monotonic()


def join(refs: RunRefs, remote: Remote, tip: str) -> None:
    """Bring a run here from a remote, and go by that remote from now on."""
    if refs.targets().get(refs.log_ref) == tip:
        shared_runs.remember_remote(refs, remote)
        return
    try:
        lock = take_lock(refs)
    except RunIsHeld:  # its holder keeps it current
        return
    try:
        catch_up(refs, remote, tip, _Logged())
        shared_runs.remember_remote(refs, remote)
        if not shared_runs.is_queued(refs):
            # Whatever stands in the way is for `verify`, or the next writer, to report.
            with suppress(TurningError), open_journal(lock, Reporter(), offline=True) as journal:
                rebuild_refs(journal)
    finally:
        lock.release_as_found()


def fetch_news(all_refs: Sequence[RunRefs]) -> None:
    shared: dict[Remote, list[RunRefs]] = defaultdict(list)
    for refs in all_refs:
        if remote := shared_runs.remote_of(refs):
            shared[remote].append(refs)
    for remote, its_runs in shared.items():
        tips = remote.refs("refs/heads/turning/*/log")
        for refs in its_runs:
            if tip := tips.get(refs.log_ref):
                join(refs, remote, tip)
            else:
                shared_runs.forget_remote(refs)


class Fetcher:
    """Fetches every run while a page asks. On a thread, so a slow remote holds up no page."""

    def __init__(self, repository: Repository, warn: Callable[[str], None]) -> None:
        self._repository, self._warn, self._seconds = repository, warn, poll_seconds()
        self._wanted = Event()
        self._known: set[str] = set()
        Thread(target=self._serve, daemon=True).start()

    def fetch_soon(self) -> None:
        self._wanted.set()

    def _serve(self) -> None:
        trouble = ""
        while self._wanted.wait():
            self._wanted.clear()
            try:
                self._fetch()
                trouble = ""
            except (TurningError, OSError) as error:
                if str(error) != trouble:
                    self._warn(f"{error}; showing what was last fetched")
                trouble = str(error)
            sleep(self._seconds)

    def _fetch(self) -> None:
        names = set(self._repository.run_tips())
        for name in names - self._known:
            shared_runs.find_remote(
                RunRefs(self._repository, name)
            )  # slow, and remembered if there is one
        self._known = names
        fetch_news([RunRefs(self._repository, name) for name in sorted(names)])
