"""Sitting out a remote that is away for a while."""

from collections.abc import Callable
from threading import Event
from time import monotonic
from typing import TypeVar

from turning_git.store.remote import Unreachable
from turning_git.system.patience import patience_seconds

T = TypeVar("T")
_RETRY_SECONDS = 1


def persist(
    call: Callable[[], T],
    seconds: float | None = None,
    warn: Callable[[str], None] | None = None,
    giving_up: Event | None = None,
) -> T:
    """Repeat a call, by default for the fleet's patience. It must be safe to make twice."""
    deadline, giving_up = monotonic() + (seconds or patience_seconds()), giving_up or Event()
    while True:
        try:
            return call()
        except Unreachable as error:
            if monotonic() >= deadline or giving_up.is_set():
                raise
            if warn:
                warn(f"{error}; waiting for it")
            warn = None
            giving_up.wait(_RETRY_SECONDS)
