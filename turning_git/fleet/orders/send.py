"""Giving an order to a run that may be held on another machine."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from time import sleep

from msgspec.msgpack import decode, encode

from turning_git.coordinator.orders.delivery import carry_out, give, inbox_of, text_of
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import read_run
from turning_git.coordinator.secrets import redactor_for
from turning_git.coordinator.writer.lock import RunIsHeld, open_journal, take_lock
from turning_git.errors import OperationalError, TurningError
from turning_git.fleet.clone.fetch import join
from turning_git.fleet.clone.lease import Superseded
from turning_git.fleet.orders.relay import Addressed, answer_ref, name_for, order_ref
from turning_git.fleet.timeout import retry_outages, timeout_seconds
from turning_git.outbox.inbox import Answer, Decide, Extend, Order, Pause, Rulings, Say
from turning_git.record.events import RunClaimed
from turning_git.store.remote.remote import Remote, Unreachable
from turning_git.store.remote.shared_runs import is_claimed, remote_of, worker_name
from turning_git.store.repository import RunRefs
from turning_git.views.labels import status_phrase

_MOST_RACES = 8
_SHARDS_AT_ONCE = 16
# Counted and not timed, so that an outage is not held against the holder.
_POLLS = 20


def steer_all(all_refs: Sequence[RunRefs], order: Order, reporter: Reporter) -> str:
    """Every shard gets the order, even if one fails. Those that have ended need none."""
    if len(all_refs) == 1:
        return steer(all_refs[0], order, reporter)

    def steer_shard(refs: RunRefs) -> str:
        try:
            return steer(refs, order, reporter)
        except TurningError as error:
            status = read_run(refs).status
            has_ended = status in ("completed", "cancelled")
            if error.exit_code != TurningError.exit_code or not has_ended:
                raise
            return f"{refs.run} {status_phrase(status)}"

    with ThreadPoolExecutor(_SHARDS_AT_ONCE) as pool:
        answers = [pool.submit(steer_shard, refs) for refs in all_refs]
    return "\n".join(answer.result() for answer in answers)


def steer(refs: RunRefs, order: Order, reporter: Reporter) -> str:
    """Ask the run's holder. If it has none, or none that answers, commit the order from here."""
    remote = remote_of(refs)
    if remote is None:
        return give(refs, order, reporter)
    name, order, silent = name_for(order), _redacted(refs, order), None
    for _ in range(_MOST_RACES):
        try:
            outcome = _commit_unless_claimed(refs, name, order, silent, reporter)
        except RunIsHeld:
            return give(refs, order, reporter)
        except Superseded:
            continue
        if isinstance(outcome, Answer):
            return text_of(outcome)
        with _in_doubt_if_cut_off():
            answer = _ask(refs, remote, name, order, outcome.seq)
        if answer:
            return text_of(answer)
        silent = outcome
    raise OperationalError(
        f"run {refs.run!r} keeps changing hands", hint="see `turning status`, then try again"
    )


def _commit_unless_claimed(
    refs: RunRefs, name: str, order: Order, silent: RunClaimed | None, reporter: Reporter
) -> Answer | RunClaimed:
    lock = take_lock(refs)
    with open_journal(lock, reporter, even_if_queued=True) as journal:
        claim = journal.state.fleet and journal.state.fleet.claim
        # This clone's own claim is dead, or we would not have its lock.
        if claim and claim.worker != worker_name(refs.repository):
            if claim != silent:
                return claim
            reporter.warn(f"{claim.worker} does not answer, so this is committed from here")
        inbox = inbox_of(refs)
        with _in_doubt_if_cut_off():
            carry_out(journal, inbox, name, order)
        answer = inbox.answer_to(name)
        assert answer
        return answer


@contextmanager
def _in_doubt_if_cut_off() -> Iterator[None]:
    try:
        yield
    except Unreachable as error:
        hint = "this may have been recorded, or be once the remote is back; see `turning log` first"
        raise OperationalError(str(error), hint=hint) from None


def _redacted(refs: RunRefs, order: Order) -> Order:
    """Before it leaves this machine, which alone knows its own secrets."""
    if not isinstance(order, Say):
        return order
    redactor = redactor_for(refs, ())
    files = {redactor.text(name): redactor.data(data) for name, data in order.attachments.items()}
    return Say(redactor.within(order.draft), files)


def _ask(refs: RunRefs, remote: Remote, name: str, order: Order, claim: int) -> Answer | None:
    """Send an order to the run's holder and wait. None means that it is ours again, to carry out.

    The holder takes an order by moving its ref, and the sender withdraws it by deleting that. So if
    a push is cut off, each can read from the ref who has the order.
    """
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
    # The others do no harm if done twice.
    if not answer and isinstance(order, Extend | Decide | Rulings):
        hint = "`turning status` shows whether it was carried out"
        raise OperationalError(
            "the process that drives the run took the order, and did not answer", hint=hint
        )
    return answer


def _await_answer(refs: RunRefs, remote: Remote, name: str, sent: str) -> Answer | None:
    ours, theirs = order_ref(refs, name), answer_ref(refs, name)

    def poll() -> dict[str, str]:
        found = remote.refs(refs.log_ref, ours, theirs)
        if tip := found.get(refs.log_ref):
            join(refs, remote, tip)
        return found

    for _ in range(_POLLS):
        sleep(timeout_seconds() / _POLLS)
        found = retry_outages(poll)
        if theirs in found and (data := remote.get(theirs, found[theirs])):
            return decode(data, type=Answer)
        if ours not in found or (found[ours] == sent and not is_claimed(refs)):
            break
    return None
