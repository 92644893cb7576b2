"""Sending an order to a run's holder on another machine, and waiting for its answer.

The holder takes an order by moving its ref, and the sender withdraws it by deleting that. So if a
push is cut off, each can read from the ref who has the order.
"""

from contextlib import suppress
from time import sleep

from msgspec.msgpack import decode, encode

from turning_git.errors import OperationalError
from turning_git.fleet.clone.fetch import join
from turning_git.fleet.clone.outages import retry_outages
from turning_git.fleet.orders.relay import Addressed, answer_ref, order_ref
from turning_git.fleet.timeout import timeout_seconds
from turning_git.outbox.inbox import Answer, Decide, Extend, Order, Pause
from turning_git.store.remote.remote import Remote
from turning_git.store.remote.shared_runs import is_claimed
from turning_git.store.repository import RunRefs

# Counted and not timed, so that an outage is not held against the holder.
_LOOKS = 20


def ask(refs: RunRefs, remote: Remote, name: str, order: Order, claim: int) -> Answer | None:
    """None means that the order is ours again, to carry out."""
    ref = order_ref(refs, name)
    sent, spent = remote.note(ref, encode(Addressed(claim, order))), [ref, answer_ref(refs, name)]
    try:
        retry_outages(lambda: remote.swap(ref, None, sent))
        answer = _await_answer(refs, remote, name, sent)
        if not answer and retry_outages(lambda: remote.swap(ref, sent, None)):
            return None
        answer = answer or _await_answer(refs, remote, name, sent)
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


def _await_answer(refs: RunRefs, remote: Remote, name: str, sent: str) -> Answer | None:
    ours, theirs = order_ref(refs, name), answer_ref(refs, name)

    def look() -> dict[str, str]:
        found = remote.refs(refs.log_ref, ours, theirs)
        if tip := found.get(refs.log_ref):
            join(refs, remote, tip)
        return found

    for _ in range(_LOOKS):
        sleep(timeout_seconds() / _LOOKS)
        found = retry_outages(look)
        if theirs in found and (data := remote.get(theirs, found[theirs])):
            return decode(data, type=Answer)
        if ours not in found or (found[ours] == sent and not is_claimed(refs)):
            break
    return None
