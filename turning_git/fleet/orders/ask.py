"""Sending an order to a run's holder on another machine, and waiting for its answer.

The holder takes an order by moving its ref, and the sender withdraws it by deleting that. So if a
push is cut off, each can read from the ref who has the order.
"""

from contextlib import suppress
from time import sleep

from msgspec.msgpack import decode, encode

from turning_git.errors import OperationalError
from turning_git.fleet.clone.fetch import join
from turning_git.fleet.clone.outages import persist
from turning_git.fleet.orders.relay import Addressed, answer_ref, order_ref
from turning_git.fleet.timeout import patience_seconds
from turning_git.outbox.inbox import Answer, Decide, Extend, Order, Pause
from turning_git.store.remote.remote import Remote
from turning_git.store.remote.shared_runs import is_claimed
from turning_git.store.repository import Place

# Counted and not timed, so that an outage is not held against the holder.
_LOOKS = 20


def ask(place: Place, remote: Remote, name: str, order: Order, claim: int) -> Answer | None:
    """None means that the order is ours again, to carry out."""
    ref = order_ref(place, name)
    sent, spent = remote.note(ref, encode(Addressed(claim, order))), [ref, answer_ref(place, name)]
    try:
        persist(lambda: remote.swap(ref, None, sent))
        answer = _await_answer(place, remote, name, sent)
        if not answer and persist(lambda: remote.swap(ref, sent, None)):
            return None
        answer = answer or _await_answer(place, remote, name, sent)
        if answer and not answer.exit_code and isinstance(order, Pause):
            spent.remove(ref)  # it stays until the run has stopped
    finally:
        with suppress(OperationalError):
            for spent_ref, oid in remote.refs(*spent).items():
                remote.swap(spent_ref, oid, None)
    if not answer and isinstance(order, Extend | Decide):  # the others do no harm if done twice
        hint = "`turning status` shows whether it was carried out"
        raise OperationalError("the run's holder took the order, and did not answer", hint=hint)
    return answer


def _await_answer(place: Place, remote: Remote, name: str, sent: str) -> Answer | None:
    ours, theirs = order_ref(place, name), answer_ref(place, name)

    def look() -> dict[str, str]:
        refs = remote.refs(place.log_ref, ours, theirs)
        if tip := refs.get(place.log_ref):
            join(place, remote, tip)
        return refs

    for _ in range(_LOOKS):
        sleep(patience_seconds() / _LOOKS)
        refs = persist(look)
        if theirs in refs and (data := remote.get(theirs, refs[theirs])):
            return decode(data, type=Answer)
        if ours not in refs or (refs[ours] == sent and not is_claimed(place)):
            break
    return None
