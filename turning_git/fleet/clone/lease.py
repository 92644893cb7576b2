"""The right to extend a log on a remote. It lasts until somebody else does."""

from asyncio import CancelledError
from collections import deque
from collections.abc import Callable
from functools import partial
from threading import Event

from turning_git.errors import OperationalError
from turning_git.fleet.timeout import retry_outages, timeout_seconds
from turning_git.store.log import Log
from turning_git.store.remote.remote import Remote
from turning_git.store.repository import RunRefs


class Superseded(OperationalError):
    def __init__(self, run: str) -> None:
        super().__init__(
            f"run {run!r} has been taken over on the remote; what was not pushed is dropped",
            hint=f"see `turning status {run}`",
        )


class RemoteLease:
    def __init__(
        self, refs: RunRefs, remote: Remote, tip: str, warn: Callable[[str], None]
    ) -> None:
        self.remote = remote
        self.outage_seconds = timeout_seconds()
        """How long a push waits for a remote that is down."""
        self.giving_up = Event()
        """Set, from any thread, to have the holder stop."""
        self.is_listening = False
        """Whether the holder's loop has begun to take orders."""
        self._refs, self._tip, self._warn = refs, tip, warn
        self._own = deque([tip], maxlen=1000)
        self._is_lost = False

    def advance(self, new: str) -> None:
        self.require_held()
        self._own.append(new)
        if not retry_outages(
            partial(self._push, new), self.outage_seconds, self._warn, self.giving_up
        ):
            raise Superseded(self._refs.run)
        self._tip = new

    def notice(self, tip: str | None) -> None:
        """Take note, from any thread, of where the remote's branch was a moment ago."""
        if tip not in self._own.copy():
            self._is_lost = True

    def require_held(self) -> None:
        if self._is_lost:
            raise Superseded(self._refs.run)

    def check(self) -> None:
        self.is_listening = True
        self.require_held()
        if self.giving_up.is_set():
            raise CancelledError

    def _push(self, new: str) -> bool:
        """Whether `new` is in the remote's log afterwards."""
        ref = self._refs.log_ref
        if self.remote.swap(ref, self._tip, new):
            return True
        self._is_lost = True
        # The push may have landed with its reply cut off, and somebody may have built on it.
        theirs = self.remote.tip(ref)
        if theirs is None:
            return False
        self.remote.fetch(ref)
        return self._refs.repository.is_ancestor(new, theirs)


def lease_of(log: Log) -> RemoteLease | None:
    return log.lease if isinstance(log.lease, RemoteLease) else None
