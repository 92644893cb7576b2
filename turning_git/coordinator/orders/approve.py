"""`approve` and `reject`: the user's word on a run or on an item."""

from turning_git.coordinator.writer.journal import Journal
from turning_git.errors import Refused, TurningError
from turning_git.outbox.inbox import Decide
from turning_git.record import events as e
from turning_git.record.state import State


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


def rule_on_item(journal: Journal, order: Decide) -> str:
    state = journal.state
    turn = next((n for n, item in enumerate(state.items, 1) if item.id == order.item), None)
    outcome = state.outcomes.get(turn or 0)
    if turn is None or outcome is None or outcome.state != "REVIEW":
        what = "not in this run" if turn is None else outcome.state if outcome else "TODO"
        hint = "only an item in REVIEW takes a ruling; `turning export` lists them"
        raise TurningError(f"item {order.item!r} is {what}", hint=hint)
    journal.add(e.Ruling(approved=order.approved, turn=turn, item=order.item, note=order.note))
    text = f"item {order.item} is {outcome.state}"
    if order.approved and state.mode.holds_edits:
        text += "; its edits were rolled back, and `turning show` has the patch to apply"
    return text


def awaits_a_person(state: State) -> bool:
    """Whether the turn that is due is a `human` member's."""
    is_over = state.schedule_over or state.cancellation or state.mode.has_items
    due = None if is_over else next(state.mode.upcoming(state), None)
    return due is not None and due.agent.harness == "human"
