"""Fetching a shared run before it is read."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic

from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.writer.lock import RunIsHeld, take_lock, writing
from turning_git.coordinator.writer.rebuild import rebuild_refs
from turning_git.errors import TurningError
from turning_git.fleet.clone.catch_up import catch_up
from turning_git.fleet.timeout import poll_seconds
from turning_git.store.remote.remote import Remote, Unreachable
from turning_git.store.remote.shared_runs import (
    forget_remote,
    is_queued,
    remember_remote,
    remote_of,
)
from turning_git.store.repository import Place


class _Logged(Reporter):
    def warn(self, text: str) -> None:
        logging.getLogger("turning_git").warning("warning: %s", text)


def refresh(places: Sequence[Place], *, lenient: bool = False) -> None:
    """Without the remote, a run that had stopped is still worth reading. One under way is not."""
    try:
        fetch_news(places)
    except TurningError as error:
        if not lenient and (not isinstance(error, Unreachable) or any(map(is_queued, places))):
            raise
        _Logged().warn(f"{error}; going by what was last fetched")


class Refresher:
    """For those who follow runs: fetches now and then, and sits out an outage."""

    def __init__(self, places: Sequence[Place], warn: Callable[[str], None] = lambda _: None):
        self._places, self._warn = [place for place in places if remote_of(place)], warn
        self._last, self._is_cut_off = monotonic(), False

    def poll(self) -> None:
        if not self._places or monotonic() - self._last < poll_seconds():
            return
        try:
            fetch_news(self._places)
            self._is_cut_off = False
        except Unreachable as error:
            if not self._is_cut_off:
                self._warn(f"{error}; waiting for it")
            self._is_cut_off = True
        self._last = monotonic()


def join(place: Place, remote: Remote, tip: str) -> None:
    """Bring a run here from a remote, and go by that remote from now on."""
    if place.refs().get(place.log_ref) == tip:
        remember_remote(place, remote)
        return
    try:
        lock = take_lock(place, "fetch")
    except RunIsHeld:  # its holder keeps it current
        return
    try:
        catch_up(place, remote, tip, _Logged())
        remember_remote(place, remote)
        if not is_queued(place):
            # Whatever stands in the way is for `verify`, or the next writer, to report.
            with suppress(TurningError), writing(place, lock, Reporter(), offline=True) as journal:
                rebuild_refs(journal)
    finally:
        lock.release_as_found()


def fetch_news(places: Sequence[Place]) -> None:
    shared: dict[Remote, list[Place]] = defaultdict(list)
    for place in places:
        if remote := remote_of(place):
            shared[remote].append(place)
    for remote, its_places in shared.items():
        tips = remote.refs("refs/heads/turning/*/log")
        for place in its_places:
            if tip := tips.get(place.log_ref):
                join(place, remote, tip)
            else:
                forget_remote(place)
