"""Giving an order to a run that may be held on another machine."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from time import monotonic, sleep

import msgspec

from turning_git.coordinator.holding import RunIsHeld, take_lock, writing
from turning_git.coordinator.orders import carry_out, give, inbox_of, text_of
from turning_git.coordinator.refreshing import join
from turning_git.coordinator.relaying import answer_ref, name_for, order_ref, read_answer
from turning_git.coordinator.runs import read_run
from turning_git.errors import OperationalError, TurningError
from turning_git.outbox.inbox import Answer, Decide, Extend, Order, Pause, Say
from turning_git.record.events import RunClaimed
from turning_git.store.lease import Superseded
from turning_git.store.remote import Remote
from turning_git.store.repository import Place
from turning_git.store.sharing import is_claimed, remote_of, worker_name
from turning_git.system.patience import patience_seconds, poll_seconds
from turning_git.turn.bench import redactor_for
from turning_git.turn.reporter import Reporter

_MOST_RACES = 8
_SHARDS_AT_ONCE = 16


def steer_all(places: Sequence[Place], order: Order, reporter: Reporter) -> str:
    """Every shard gets the order, even if one fails. Those that have ended need none."""
    if len(places) == 1:
        return steer(places[0], order, reporter)

    def steer_shard(place: Place) -> str:
        try:
            return steer(place, order, reporter)
        except TurningError as error:
            status = read_run(place).status
            if error.exit_code != TurningError.exit_code or status not in (
                "completed",
                "cancelled",
            ):
                raise
            return f"{place.run} is {status}"

    with ThreadPoolExecutor(_SHARDS_AT_ONCE) as pool:
        answers = [pool.submit(steer_shard, place) for place in places]
    return "\n".join(answer.result() for answer in answers)


def steer(place: Place, order: Order, reporter: Reporter) -> str:
    """Ask the run's holder. If it has none, or none that answers, commit the order from here."""
    remote = remote_of(place)
    if remote is None:
        return give(place, order, reporter)
    name, order, silent = name_for(order), _redacted(place, order), None
    for _ in range(_MOST_RACES):
        try:
            outcome = _commit_unless_claimed(place, name, order, silent, reporter)
        except RunIsHeld:
            return give(place, order, reporter)
        except Superseded:
            continue
        if answer := outcome if isinstance(outcome, Answer) else _ask(place, remote, name, order):
            return text_of(answer)
        assert isinstance(outcome, RunClaimed)
        silent = outcome
    raise OperationalError(
        f"run {place.run!r} keeps changing hands", hint="see `turning status`, then try again"
    )


def _commit_unless_claimed(
    place: Place, name: str, order: Order, silent: RunClaimed | None, reporter: Reporter
) -> Answer | RunClaimed:
    lock = take_lock(place, type(order).__name__.lower())
    with writing(place, lock, reporter, even_if_queued=True) as journal:
        claim = journal.state.fleet and journal.state.fleet.claim
        # This clone's own claim is dead, or we would not have its lock.
        if claim and claim.worker != worker_name(place.repository):
            if claim != silent:
                return claim
            reporter.warn(f"{claim.worker} does not answer, so this is committed from here")
        inbox = inbox_of(place)
        carry_out(journal, inbox, name, order)
        answer = inbox.answer_to(name)
        assert answer
        return answer


def _ask(place: Place, remote: Remote, name: str, order: Order) -> Answer | None:
    """None means that the order is ours again, to carry out."""
    ref = order_ref(place, name)
    sent = remote.put(ref, msgspec.msgpack.encode(order))
    try:
        answer = _await_answer(place, remote, name)
    except BaseException:
        with suppress(OperationalError):
            remote.swap(ref, sent, None)
        raise
    if answer:
        if answer.exit_code and isinstance(order, Pause):
            remote.swap(ref, sent, None)
        return answer
    if remote.swap(ref, sent, None) or (answer := _await_answer(place, remote, name)):
        return answer
    if isinstance(order, Extend | Decide):  # the others do no harm if they are done twice
        hint = "see `turning status`, then try again"
        raise OperationalError("the run's holder took the order, and did not answer", hint=hint)
    return None


def _await_answer(place: Place, remote: Remote, name: str) -> Answer | None:
    waiting, ref = order_ref(place, name), answer_ref(place, name)
    deadline = monotonic() + patience_seconds()
    while True:
        sleep(poll_seconds() / 4)
        is_last_look = monotonic() > deadline
        refs = remote.refs(place.log_ref, waiting, ref)
        if tip := refs.get(place.log_ref):
            join(place, remote, tip)
        if ref in refs and (answer := read_answer(remote, ref, refs[ref])):
            return answer
        if is_last_look or (waiting in refs and not is_claimed(place)):
            return None


def _redacted(place: Place, order: Order) -> Order:
    """Before it leaves this machine, which alone knows its own secrets."""
    if not isinstance(order, Say):
        return order
    redactor = redactor_for(place, ())
    files = {redactor.text(name): redactor.data(data) for name, data in order.attachments.items()}
    return Say(redactor.within(order.draft), files)
