"""`approve` and `reject`: the user's word on a whole run."""

from turning_git.coordinator.writer.journal import Journal
from turning_git.errors import Refused, TurningError
from turning_git.record import events as e
from turning_git.record.state import State
from turning_git.store.checkouts.on_disk import tree_on_disk
from turning_git.views.labels import status_phrase


def approval(state: State, *, approved: bool, note: str = "") -> list[e.Event]:
    """A person's word on a run that needs review."""
    ending = state.ending
    if state.status != "needs_review" or ending is None:
        hint = "only a run that needs review can be approved or rejected; see `turning status`"
        raise TurningError(f"run {state.run!r} {status_phrase(state.status)}", hint=hint)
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


def require_code_as_shown(journal: Journal, tree: str | None) -> None:
    """For the lock's holder, just before it records a ruling that names a tree."""
    if tree is None:
        return
    if tree != journal.state.code:
        hint = "read the change as it is now, and then decide again"
        raise Refused("the code has changed since it was shown", hint=hint)
    if tree != tree_on_disk(journal.refs, journal.log, tree):
        raise Refused(
            "the worktree has edits that are not recorded, and so were not shown",
            hint="resume the run to record and judge them, or undo them",
        )


def awaits_a_person(state: State) -> bool:
    """Whether the turn that is due is a `human` member's."""
    is_over = state.schedule_over or state.cancellation or state.mode.has_items
    due = None if is_over else next(state.mode.upcoming(state), None)
    return due is not None and due.agent.harness == "human"
