"""Orders from other clones. Each travels as a ref on the remote, and so does its answer."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from threading import Event, Thread
from time import monotonic

import msgspec
from msgspec.msgpack import decode, encode

from turning_git.errors import OperationalError
from turning_git.fleet.clone.lease import RemoteLease
from turning_git.fleet.timeout import poll_seconds, retry_outages
from turning_git.outbox.inbox import Inbox, Order, Pause, new_name
from turning_git.store.remote.remote import Remote
from turning_git.store.remote.shared_runs import worker_name
from turning_git.store.repository import RunRefs

_RELAYED = "-relayed"
_PAUSE = f"-pause{_RELAYED}"
_ANSWER_POLL_SECONDS = 0.05


class Addressed(msgspec.Struct):
    claim: int
    """The `seq` of the claim whose holder is to carry it out."""
    order: Order


def name_for(order: Order) -> str:
    return new_name() + (_PAUSE if isinstance(order, Pause) else _RELAYED)


def order_ref(refs: RunRefs, name: str) -> str:
    return f"refs/turning/orders/{refs.run}/{name}"


def answer_ref(refs: RunRefs, name: str) -> str:
    return f"refs/turning/answers/{refs.run}/{name}"


def pauses(refs: RunRefs, remote: Remote) -> dict[str, str]:
    """A pause stays on the remote until the run has stopped, so that it outlives its worker."""
    return remote.refs(order_ref(refs, f"*{_PAUSE}"))


def clear_pauses(refs: RunRefs, remote: Remote) -> None:
    for ref, oid in pauses(refs, remote).items():
        remote.swap(ref, oid, None)


class Relay:
    """Beside a run's holder: carries orders to its inbox, and notices if it has been replaced."""

    def __init__(self, refs: RunRefs, lease: RemoteLease, inbox: Inbox, claim: int) -> None:
        self._refs, self._lease, self._remote, self._inbox = refs, lease, lease.remote, inbox
        self._claim = claim
        self._seen: set[str] = set()
        self._unanswered: set[str] = set()
        self._poll_seconds = poll_seconds()
        self._closing = Event()
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def send_answers(self) -> None:
        for name in sorted(self._unanswered):
            if answer := self._inbox.answer_to(name):
                self._unanswered.remove(name)
                with suppress(OperationalError):  # by then the sender has stopped waiting
                    self._leave_note(answer_ref(self._refs, name), None, encode(answer))

    def _work(self) -> None:
        due = monotonic() + self._poll_seconds
        while not self._closing.wait(_ANSWER_POLL_SECONDS):
            self.send_answers()
            if monotonic() >= due:
                with suppress(OperationalError, OSError):  # the next push reports an outage
                    self._poll()
                due = monotonic() + self._poll_seconds

    def _poll(self) -> None:
        found = self._remote.refs(self._refs.log_ref, order_ref(self._refs, "*"))
        self._lease.notice(found.pop(self._refs.log_ref, None))
        self._lease.require_held()
        for name, order in self._take(found) if self._lease.is_listening else ():
            self._unanswered.add(name)
            self._inbox.send(order, name)

    def _take(self, found: dict[str, str]) -> Iterator[tuple[str, Order]]:
        for ref, oid in sorted(found.items()):
            name = ref.rpartition("/")[2]
            if oid in self._seen or (data := self._remote.get(ref, oid)) is None:
                continue
            with suppress(msgspec.DecodeError):  # such as one that an earlier holder took
                sent = decode(data, type=Addressed)
                # Whoever moves the ref has the order: this worker, or the sender withdrawing it.
                taken = encode(worker_name(self._refs.repository))
                if name.endswith(_PAUSE):
                    yield name, sent.order
                elif sent.claim != self._claim:
                    # Its sender has given up on it, or is still there to send it again.
                    self._remote.swap(ref, oid, None)
                elif self._leave_note(ref, oid, taken):
                    yield name, sent.order
            self._seen.add(oid)

    def _leave_note(self, ref: str, old: str | None, data: bytes) -> bool:
        swap = partial(self._remote.swap, ref, old, self._remote.note(ref, data))
        return retry_outages(swap, giving_up=self._lease.giving_up)


def drop_relayed(inbox: Inbox) -> None:
    """What an earlier holder left undone, its senders have since done themselves."""
    for name, _ in inbox.orders():
        if name.endswith(_RELAYED):
            inbox.withdraw(name)
