"""`approve` and `reject`: the user's word on a whole run."""

from turning_git.errors import Refused, TurningError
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


def awaits_a_person(state: State) -> bool:
    """Whether the turn that is due is a `human` member's."""
    is_over = state.schedule_over or state.cancellation or state.mode.has_items
    due = None if is_over else next(state.mode.upcoming(state), None)
    return due is not None and due.agent.harness == "human"
