"""The spans of time from which a fleet's waits, polls and heartbeats are derived."""

import os
from collections.abc import Callable
from contextlib import suppress
from threading import Event
from time import monotonic, sleep
from typing import TypeVar

from turning_git.errors import TurningError
from turning_git.store.remote.remote import Unreachable

_VARIABLE = "TURNING_FLEET_PATIENCE"
T = TypeVar("T")
_RETRY_SECONDS = 1
# Enough for a push that was cut off, and well within the time that a worker has to stop.
_SECONDS_ON_GIVING_UP = 4


def timeout_seconds() -> float:
    """How long to wait for a worker or the remote to answer."""
    return _patience("10")


def silence_seconds() -> float:
    """How long a worker may be silent before it is taken for dead.

    By default far longer than the time-out, since Temporal Cloud bills for every heartbeat.
    """
    return _patience("120")


def _patience(default: str) -> float:
    typed = os.environ.get(_VARIABLE) or default
    with suppress(ValueError):
        if 1 <= float(typed) <= 3600:
            return float(typed)
    raise TurningError(f"{_VARIABLE} cannot be {typed[:40]!r}", hint="give 1 to 3600 seconds")


def poll_seconds() -> float:
    return timeout_seconds() / 5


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
