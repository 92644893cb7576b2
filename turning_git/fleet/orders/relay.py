"""Orders from other clones. Each travels as a ref on the remote, and so does its answer."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from threading import Event, Thread
from time import monotonic

import msgspec
from msgspec.msgpack import decode, encode

from turning_git.errors import OperationalError
from turning_git.fleet.clone.lease import Lease
from turning_git.fleet.clone.outages import persist
from turning_git.fleet.timeout import poll_seconds
from turning_git.outbox.inbox import Inbox, Order, Pause, new_name
from turning_git.store.remote.remote import Remote
from turning_git.store.remote.shared_runs import worker_name
from turning_git.store.repository import Place

_RELAYED = "-relayed"
_PAUSE = f"-pause{_RELAYED}"
_ANSWER_POLL_SECONDS = 0.05


class Addressed(msgspec.Struct):
    claim: int
    """The `seq` of the claim whose holder is to carry it out."""
    order: Order


def name_for(order: Order) -> str:
    return new_name() + (_PAUSE if isinstance(order, Pause) else _RELAYED)


def order_ref(place: Place, name: str) -> str:
    return f"refs/turning/orders/{place.run}/{name}"


def answer_ref(place: Place, name: str) -> str:
    return f"refs/turning/answers/{place.run}/{name}"


def pauses(place: Place, remote: Remote) -> dict[str, str]:
    """A pause stays on the remote until the run has stopped, so that it outlives its worker."""
    return remote.refs(order_ref(place, f"*{_PAUSE}"))


def clear_pauses(place: Place, remote: Remote) -> None:
    for ref, oid in pauses(place, remote).items():
        remote.swap(ref, oid, None)


class Relay:
    """Beside a run's holder: carries orders to its inbox, and notices if it has been replaced."""

    def __init__(self, place: Place, lease: Lease, inbox: Inbox, claim: int) -> None:
        self._place, self._lease, self._remote, self._inbox = place, lease, lease.remote, inbox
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
                    self._leave_note(answer_ref(self._place, name), None, encode(answer))

    def _work(self) -> None:
        due = monotonic() + self._poll_seconds
        while not self._closing.wait(_ANSWER_POLL_SECONDS):
            self.send_answers()
            if monotonic() >= due:
                with suppress(OperationalError, OSError):  # the next push reports an outage
                    self._poll()
                due = monotonic() + self._poll_seconds

    def _poll(self) -> None:
        refs = self._remote.refs(self._place.log_ref, order_ref(self._place, "*"))
        self._lease.notice(refs.pop(self._place.log_ref, None))
        self._lease.require_held()
        for name, order in self._take(refs) if self._lease.is_listening else ():
            self._unanswered.add(name)
            self._inbox.send(order, name)

    def _take(self, refs: dict[str, str]) -> Iterator[tuple[str, Order]]:
        for ref, oid in sorted(refs.items()):
            name = ref.rpartition("/")[2]
            if oid in self._seen or (data := self._remote.get(ref, oid)) is None:
                continue
            with suppress(msgspec.DecodeError):  # such as one that an earlier holder took
                sent = decode(data, type=Addressed)
                # Whoever moves the ref has the order: this worker, or the sender withdrawing it.
                taken = encode(worker_name(self._place.repository))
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
        return persist(swap, giving_up=self._lease.giving_up)


def drop_relayed(inbox: Inbox) -> None:
    """What an earlier holder left undone, its senders have since done themselves."""
    for name, _ in inbox.orders():
        if name.endswith(_RELAYED):
            inbox.withdraw(name)
