"""Sitting out a remote that is away for a while."""

from collections.abc import Callable
from threading import Event
from time import monotonic, sleep
from typing import TypeVar

from turning_git.fleet.timeout import timeout_seconds
from turning_git.store.remote.remote import Unreachable

T = TypeVar("T")
_RETRY_SECONDS = 1
# Enough for a push that was cut off, and well within the time that a worker has to stop.
_SECONDS_ON_GIVING_UP = 4


def retry_outages(
    call: Callable[[], T],
    seconds: float | None = None,
    warn: Callable[[str], None] | None = None,
    giving_up: Event | None = None,
) -> T:
    """Repeat a call, by default for the fleet's time-out. It must be safe to make twice."""
    deadline = monotonic() + (seconds or timeout_seconds())
    while True:
        try:
            return call()
        except Unreachable as error:
            if giving_up and giving_up.is_set():
                deadline = min(deadline, monotonic() + _SECONDS_ON_GIVING_UP)
            if monotonic() >= deadline:
                raise
            if warn:
                warn(f"{error}; waiting for it")
            warn = None
            sleep(_RETRY_SECONDS)
