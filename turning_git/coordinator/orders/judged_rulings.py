"""Rulings that bring a corrected answer or an edit. The gate judges those before any counts."""

from msgspec.structs import replace

from turning_git.coordinator.attempt.judge_again import judge_answer
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.integration.set_aside import with_set_aside
from turning_git.coordinator.orders.delivery import inbox_of
from turning_git.coordinator.orders.rulings import (
    fault,
    needs_judging,
    record_rulings,
    refusal,
    rulings_due,
)
from turning_git.coordinator.recovery import record_hand_edits
from turning_git.coordinator.writer.journal import Journal
from turning_git.errors import Refused, TurningError
from turning_git.outbox.inbox import Answer, ItemRuling, Rulings
from turning_git.record.events import EditsApproved, UserEdit
from turning_git.record.state import Outcome
from turning_git.store.merges import Merge
from turning_git.views.status.verdicts import fault_lines
from turning_git.views.text import listed


async def take_rulings(context: RunContext) -> None:
    """For the loop, between attempts. An item whose edits are in the code gets to end first."""
    if not context.throttle.is_paused:
        context.throttle.stopping.clear()
    if context.has_waiting_rulings and context.state.settled[0] == context.state.code:
        context.has_waiting_rulings = False
        await serve_rulings(context)


async def serve_rulings(context: RunContext) -> None:
    inbox = inbox_of(context.journal.refs)
    for name, order in inbox.orders():
        if not (isinstance(order, Rulings) and needs_judging(context.state, order)):
            continue
        inbox.withdraw(name)
        record_hand_edits(context.main)
        try:
            due, code = await _judged(context, order)
        except TurningError as error:
            context.journal.attached.clear()
            inbox.answer(name, Answer(str(error), error.hint, error.exit_code))
        else:
            inbox.answer(name, Answer(_record(context, due, code, order.note)))


async def _judged(context: RunContext, order: Rulings) -> tuple[dict[int, ItemRuling], str]:
    """The rulings, and the code with all their edits. Each edit is judged on top of the last."""
    state, main = context.state, context.main
    redacted = main.runner.redactor.within
    order = replace(order, items=tuple(replace(r, answer=redacted(r.answer)) for r in order.items))
    found, code, faults = main.inspect(), state.settled[0], []
    for turn, ruling in rulings_due(state, order).items():
        if not needs_judging(state, replace(order, items=(ruling,))):
            continue
        outcome = state.outcomes.get(turn)
        merged = _with_edits(context.journal, outcome, code)
        if merged.conflicts:
            cause = f"has edits that conflict with later ones, in {listed(merged.paths, most=3)}"
            faults.append(fault(ruling, cause))
            continue
        answer = outcome.answer if outcome and ruling.answer is None else ruling.answer or ""
        judgement = await judge_answer(context, found, turn, answer, code, merged.tree)
        if judgement.verdict == "FAIL":
            lines = [
                f"fails the rule {judgement.root_cause}",
                *fault_lines(judgement.facts[:3], judgement.root_cause),
            ]
            faults.append(fault(ruling, "\n".join(lines)))
        else:
            code = merged.tree
    if faults:
        hint = "correct the answer, reject the item, or have it done again with `turning retry`"
        raise Refused(refusal(faults, order), hint=hint)
    return rulings_due(state, order), code  # other rulings may have come in meanwhile


def _with_edits(journal: Journal, outcome: Outcome | None, code: str) -> Merge:
    edits = outcome.edits if outcome and outcome.state in ("REVIEW", "DONE") else None
    return with_set_aside(journal, edits, code)


def _record(context: RunContext, due: dict[int, ItemRuling], code: str, note: str) -> str:
    state, main = context.state, context.main
    has_edits = code != state.settled[0]
    if has_edits and state.settled[0] != state.code:
        main.record_files(UserEdit(discard=True), main.inspect(), state.settled[0])
    found = main.inspect()
    text = record_rulings(context.journal, due, note)
    if not has_edits:
        context.journal.flush()
        return text
    approved = tuple(ruling.item for ruling in due.values() if ruling.approved)
    main.record_files(EditsApproved(items=approved), found, code)
    return f"{text}; the edits are in the code"
