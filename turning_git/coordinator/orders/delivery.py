"""What the user asks of a run, carried out by whoever holds its lock."""

import os
from time import sleep

from msgspec.structs import replace

from turning_git.coordinator.budget import require_within_turn_limit
from turning_git.coordinator.messages.post import post
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.workspace.checks import redactor_for
from turning_git.coordinator.writer.journal import Journal
from turning_git.coordinator.writer.lock import writing
from turning_git.errors import NothingToDo, OperationalError, Refused, TurningError
from turning_git.outbox.inbox import Answer, Cancel, Decide, Extend, Inbox, Order, Pause, Say
from turning_git.outbox.message_files import LARGEST_MESSAGE
from turning_git.record import events as e
from turning_git.record.state import State
from turning_git.store.checkouts.info import find_worktree
from turning_git.store.lock import RunLock
from turning_git.store.repository import RunRefs
from turning_git.views.subjects import route

_ERRORS = {kind.exit_code: kind for kind in (TurningError, Refused, NothingToDo, OperationalError)}


def require_user(command: str) -> None:
    if os.environ.get("TURNING_RUN"):
        raise TurningError(
            f"`turning {command}` speaks for the user, and this is an agent's process",
            hint="to send a message, write a file in $TURNING_OUTBOX",
        )


def inbox_of(refs: RunRefs) -> Inbox:
    return Inbox(refs.private / "inbox")


def give(refs: RunRefs, order: Order, reporter: Reporter) -> str:
    """Hand an order to the lock's holder, or take the lock and carry it out."""
    inbox, lock = inbox_of(refs), RunLock(refs)
    command = type(order).__name__.lower()
    name = inbox.send(order)
    try:
        while (answer := inbox.answer_to(name)) is None:
            if not lock.try_acquire(command, drives=False):
                sleep(0.02)
                continue
            with writing(refs, lock, reporter, even_if_queued=True) as journal:
                serve(journal)
            answer = inbox.answer_to(name)
            if answer is None:
                hint = "see `turning status`, then try again"
                raise OperationalError(f"the run's holder died during `{command}`", hint=hint)
            break
    finally:
        inbox.withdraw(name)
    return text_of(answer)


def text_of(answer: Answer) -> str:
    if answer.exit_code:
        raise _ERRORS[answer.exit_code](answer.text, hint=answer.hint)
    return answer.text


def serve(journal: Journal) -> None:
    """Carry out every waiting order, while no loop is running."""
    inbox = inbox_of(journal.refs)
    for name, order in inbox.orders():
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


def approval(state: State, *, approved: bool, note: str = "") -> list[e.Event]:
    """A person's word on a run that needs review."""
    ending = state.ending
    if state.status != "needs_review" or ending is None:
        hint = "only a run that needs review takes a ruling; see `turning status`"
        raise TurningError(f"run {state.run!r} is {state.status}", hint=hint)
    if state.edited_since_verdict:
        raise Refused("the code has changed since it was judged", hint="run `turning resume` first")
    kind = e.RunCompleted if approved else e.RunFailed
    verdict = kind(
        verdict=ending.verdict,
        facts=ending.facts,
        checks=ending.checks,
        doubts=ending.doubts,
        ruled=True,
        tree=ending.tree,
        commit=ending.commit,
    )
    return [e.Ruling(approved=approved, note=note), verdict]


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
            return _say(journal, name, order)
        case Extend():
            return _extend(journal, order)
        case Decide() if order.item is not None:
            return _rule_on_item(journal, order)
        case Decide():
            for event in approval(state, approved=order.approved, note=order.note):
                journal.add(event)
        case Pause() | Cancel() if state.status == "completed":
            raise TurningError(
                f"run {state.run!r} has completed", hint="`turning land` takes its work"
            )
        case Pause() if not state.ending and state.status != "waiting":
            journal.add(e.RunWaiting(reason="paused", detail="paused"))
        case Cancel():
            journal.add(e.RunCancelled())
    return f"{state.run} is {state.status}"


def _say(journal: Journal, name: str, order: Say) -> str:
    state = journal.state
    if name not in state.receipts:
        if len(order.draft.body.encode()) > LARGEST_MESSAGE:
            hint = "send the text as a file, with --attach"
            raise TurningError(f"the message is larger than {LARGEST_MESSAGE >> 10} KiB", hint=hint)
        info = find_worktree(journal.refs)
        redactor = redactor_for(journal.refs, info.included if info else ())
        files = {redactor.text(n): redactor.data(data) for n, data in order.attachments.items()}
        draft, claim = redactor.within(order.draft), e.Claim(name, "turning say")
        post(journal, e.USER, state.current_turn, draft, files, claim)
    [message] = state.receipts[name]
    assert isinstance(message, e.Message)
    request = state.requests.get(message.reply_to or "")
    if message.kind == "answer" and request:
        return (
            f"{route(message)}\n{request.message.id} stays open, since {request.owner} owns it; "
            f"take it over with --kind steer --reply-to {request.message.id} --owner user"
        )
    if message.kind == "answer" and not message.reply_to:
        return f"{route(message)}\nit closes no request; for that, add --reply-to ID"
    if state.definition.quest and message.kind not in ("steer", "answer"):
        return f"{route(message)}\nin a quest, only --kind steer reaches the agent"
    return route(message)


def _rule_on_item(journal: Journal, order: Decide) -> str:
    state = journal.state
    turn = next((n for n, item in enumerate(state.items, 1) if item.id == order.item), None)
    outcome = state.outcomes.get(turn or 0)
    if turn is None or outcome is None or outcome.state != "REVIEW":
        what = "not in this run" if turn is None else outcome.state if outcome else "TODO"
        hint = "only an item in REVIEW takes a ruling; `turning export` lists them"
        raise TurningError(f"item {order.item!r} is {what}", hint=hint)
    journal.add(e.Ruling(approved=order.approved, turn=turn, item=order.item, note=order.note))
    text = f"item {order.item} is {outcome.state}"
    if order.approved and state.definition.quest and state.definition.quest.edits:
        text += "; its edits were rolled back, and `turning show` has the patch to apply"
    return text


def _extend(journal: Journal, order: Extend) -> str:
    state = journal.state
    if state.definition.quest:
        hint = "`turning scan` adds items, and `turning fork --failed` tries them again"
        raise TurningError("a quest has no rounds", hint=hint)
    budget = replace(state.budget, turns=order.max_turns or state.budget.turns)
    planned = state.turns_done if state.schedule_over else state.turns_total
    require_within_turn_limit(planned + order.rounds * state.team.turns_per_round, budget)
    if budget != state.budget:
        journal.add(e.LimitsChanged(budget=budget))
    journal.add(e.RunExtended(rounds=order.rounds))
    return f"{state.run} now has {state.turns_total} turns; `turning resume {state.run}` runs them"
