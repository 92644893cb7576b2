"""Getting an order to the lock's holder, and its answer back."""

import os
from collections.abc import Callable
from time import sleep

from turning_git.coordinator.orders.approve import approval, awaits_a_person, require_code_as_shown
from turning_git.coordinator.orders.extend import add_rounds
from turning_git.coordinator.orders.rulings import apply_plain_rulings, needs_judging
from turning_git.coordinator.orders.say import post_for_user
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.writer.journal import Journal
from turning_git.coordinator.writer.lock import open_journal
from turning_git.errors import NothingToDo, OperationalError, Refused, TurningError
from turning_git.outbox.inbox import (
    Answer,
    Cancel,
    Decide,
    Extend,
    Inbox,
    Order,
    Pause,
    Rulings,
    Say,
)
from turning_git.record import events as e
from turning_git.store.lock import RunLock
from turning_git.store.repository import RunRefs
from turning_git.views.labels import status_phrase

_ERRORS = {kind.exit_code: kind for kind in (TurningError, Refused, NothingToDo, OperationalError)}


def require_user(command: str) -> None:
    if os.environ.get("TURNING_RUN"):
        raise TurningError(
            f"`turning {command}` speaks for the user, and this is an agent's process",
            hint="to send a message, write a file in $TURNING_OUTBOX",
        )


def inbox_of(refs: RunRefs) -> Inbox:
    return Inbox(refs.private / "inbox")


def give(
    refs: RunRefs, order: Order, reporter: Reporter, judge: Callable[[Journal], None] | None = None
) -> str:
    """Hand an order to the lock's holder, or take the lock and carry it out.

    `judge` does that for an order that needs a workspace.
    """
    inbox, lock = inbox_of(refs), RunLock(refs)
    name = inbox.send(order)
    try:
        while (answer := inbox.answer_to(name)) is None:
            if not lock.try_acquire(drives=False):
                sleep(0.02)
                continue
            with open_journal(lock, reporter, even_if_queued=True) as journal:
                (judge or serve)(journal)
            answer = inbox.answer_to(name)
            if answer is None:
                hint = "see `turning status`, then try again"
                raise OperationalError(
                    "the process that drives the run died before it answered", hint=hint
                )
            break
    finally:
        inbox.withdraw(name)
    return text_of(answer)


def text_of(answer: Answer) -> str:
    if answer.exit_code:
        raise _ERRORS[answer.exit_code](answer.text, hint=answer.hint)
    return answer.text


def serve(journal: Journal) -> None:
    """Carry out the waiting orders, while no loop is running. Senders see to the judged ones."""
    inbox = inbox_of(journal.refs)
    for name, order in inbox.orders():
        if not needs_judging(journal.state, order):
            carry_out(journal, inbox, name, order)


def carry_out(journal: Journal, inbox: Inbox, name: str, order: Order) -> None:
    if not isinstance(order, Say):
        # Only a message is recognised when it comes again, so the rest must not outlive a crash.
        inbox.withdraw(name)
    seq = journal.state.seq
    try:
        text = _carry_out(journal, name, order)
    except TurningError as error:
        if journal.state.seq != seq:
            raise
        inbox.answer(name, Answer(str(error), error.hint, error.exit_code))
    else:
        journal.flush()
        inbox.answer(name, Answer(text))


def _carry_out(journal: Journal, name: str, order: Order) -> str:
    state = journal.state
    if state.status == "cancelled":
        if isinstance(order, Cancel):
            return f"{state.run} is cancelled"
        raise TurningError(
            f"run {state.run!r} was cancelled", hint="`turning fork` starts anew from it"
        )
    match order:
        case Say():
            return post_for_user(journal, name, order)
        case Extend():
            return add_rounds(journal, order)
        case Rulings() | Decide(item=str()):
            return apply_plain_rulings(journal, order)
        case Decide(approved=False) if awaits_a_person(state):
            require_code_as_shown(journal, order.tree)
            journal.add(e.Ruling(approved=False, note=order.note))
            journal.add(e.RunCancelled())
        case Decide():
            events = approval(state, approved=order.approved, note=order.note)
            require_code_as_shown(journal, order.tree)
            for event in events:
                journal.add(event)
        case Pause() | Cancel() if state.status == "completed":
            raise TurningError(
                f"run {state.run!r} has completed", hint="`turning land` takes its work"
            )
        case Pause() if not state.ending and state.status != "waiting":
            journal.add(e.RunWaiting(reason="paused", detail="paused"))
        case Cancel():
            journal.add(e.RunCancelled())
    is_paused = state.stop and state.stop.reason == "paused"
    return f"{state.run} {'is paused' if is_paused else status_phrase(state.status)}"
