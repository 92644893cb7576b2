"""The user's word on a quest's items."""

from collections.abc import Sequence

from turning_git.coordinator.writer.journal import Journal
from turning_git.errors import TurningError
from turning_git.outbox.inbox import Decide, ItemRuling, Order, Rulings
from turning_git.record.events import Ruling, Standing
from turning_git.record.state import State
from turning_git.views.labels import standing_phrase
from turning_git.views.results.rows import result_row
from turning_git.views.text import counted, one_line

_MOST_FAULTS = 10
NO_NEWS = "every ruling stands already"


def needs_judging(state: State, order: Order) -> bool:
    """Whether it brings an answer or an edit, which only a holder with a workspace can judge."""
    approved = [each for each in order.items if each.approved] if isinstance(order, Rulings) else []
    if any(ruling.answer is not None or state.mode.holds_edits for ruling in approved):
        return True
    named = {ruling.item for ruling in approved if ruling.row is None}
    turns = (turn for turn in state.outcomes if state.items[turn - 1].id in named)
    return bool(named) and any(_is_rejected_answer(state, turn) for turn in turns)


def _is_rejected_answer(state: State, turn: int) -> bool:
    outcome = state.outcomes.get(turn)
    if outcome is None or outcome.state != "DONE" or outcome.ruling is None:
        return False
    return bool(outcome.answer or outcome.edits)


def apply_plain_rulings(journal: Journal, order: Rulings | Decide) -> str:
    if isinstance(order, Decide):
        order = Rulings((ItemRuling(order.item or "", order.approved),), order.note)
    if needs_judging(journal.state, order):
        raise TurningError("an approved edit must be judged", hint="upgrade turning-git here")
    return record_rulings(journal, rulings_due(journal.state, order), order.note)


def rulings_due(state: State, order: Rulings) -> dict[int, ItemRuling]:
    """By turn, less those that would change nothing. Raises if any of them cannot apply."""
    turns = {item.id: turn for turn, item in enumerate(state.items, 1)}
    first: dict[str, ItemRuling] = {}
    due, faults = {}, []
    hint = "`turning status` lists the items that need review, or that errors have put aside"
    for ruling in order.items:
        turn, earlier = turns.get(ruling.item), first.setdefault(ruling.item, ruling)
        if turn is None:
            faults.append(fault(ruling, "is not in this run"))
        elif (earlier.approved, earlier.answer) != (ruling.approved, ruling.answer):
            faults.append(fault(ruling, f"has another ruling in row {earlier.row}"))
        elif ruling.version and ruling.version != result_row(state, turn).version:
            faults.append(fault(ruling, "has been answered or judged again since it was shown"))
            hint = "read its answer as it is now, and then rule again"
        elif _stands_already(state, turn, ruling):
            continue
        elif obstacle := _obstacle(state, turn, ruling):
            faults.append(fault(ruling, obstacle))
        else:
            due[turn] = ruling
    if faults:
        if order.items[0].row is not None:
            hint = "correct those rows, or empty their rulings"
        raise TurningError(refusal(faults, order), hint=hint)
    return due


def record_rulings(journal: Journal, due: dict[int, ItemRuling], note: str) -> str:
    for turn, ruling in due.items():
        answer = ruling.answer if ruling.approved else None
        journal.add(
            Ruling(approved=ruling.approved, turn=turn, item=ruling.item, note=note, answer=answer)
        )
    if len(due) == 1:
        [ruling] = due.values()
        return f"{'approved' if ruling.approved else 'rejected'} item {ruling.item}"
    approved = [ruling for ruling in due.values() if ruling.approved]
    corrected, rejected = sum(r.answer is not None for r in approved), len(due) - len(approved)
    parts = {
        f"approved {counted(len(approved), 'item')}": approved,
        f"{corrected:,} of them with a corrected answer": corrected,
        f"rejected {counted(rejected, 'item')}": rejected,
    }
    return ", ".join(part for part, applies in parts.items() if applies) or NO_NEWS


def fault(ruling: ItemRuling, cause: str) -> str:
    row = f"row {ruling.row}: " if ruling.row else ""
    return f"{row}item {one_line(ruling.item, 200)!r} {cause}"


def refusal(faults: Sequence[str], order: Rulings) -> str:
    more = [f"and {len(faults) - _MOST_FAULTS:,} more"] if len(faults) > _MOST_FAULTS else []
    whole = ["No ruling was applied."] if len(order.items) > 1 else []
    return "\n".join([*faults[:_MOST_FAULTS], *more, *whole])


def _stands_already(state: State, turn: int, ruling: ItemRuling) -> bool:
    """So that a table can be read again, once more of it has been filled in."""
    outcome = state.outcomes.get(turn)
    if ruling.version is None or outcome is None:
        return False
    if ruling.approved:
        return outcome.state == "PASS" and ruling.answer in (None, outcome.answer)
    return outcome.state == "DONE" and outcome.ruling is not None


def _obstacle(state: State, turn: int, ruling: ItemRuling) -> str | None:
    """Whoever corrects an answer, or rules on one that was shown, may overrule the gate too."""
    standing: Standing = state.outcomes[turn].state if turn in state.outcomes else "TODO"
    is_unanswered = ruling.approved and ruling.answer is None
    if turn in state.put_aside:
        return "was put aside, and has no answer to approve" if is_unanswered else None
    if standing == "REVIEW":
        return None
    if is_unanswered and _is_rejected_answer(state, turn):
        # A table may be older than the rejection.
        return "was rejected, which only `turning approve --item` undoes" if ruling.row else None
    if (ruling.version is None and ruling.answer is None) or standing in (
        "TODO",
        "SKIPPED",
        "BLOCKED",
    ):
        return standing_phrase(standing)
    if standing == "DONE":
        return "gave up, so approving it takes a corrected answer" if is_unanswered else None
    if state.mode.holds_edits and not ruling.approved:
        return f"{standing_phrase(standing)}, and its edits are in the code"
    return None
