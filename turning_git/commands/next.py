"""`next`: the prompt of the turn that is due. It changes nothing."""

import asyncio

from msgspec.structs import replace

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.interpreter import run_attempt
from turning_git.coordinator.attempt.results import Composed
from turning_git.coordinator.groups import start_of_due_group
from turning_git.coordinator.runs import RecordedRun
from turning_git.coordinator.workspace.member_workspaces import place_of
from turning_git.errors import NothingToDo
from turning_git.modes.registry import mode_of
from turning_git.outbox.intake import Outbox
from turning_git.record.fold import apply, fold
from turning_git.record.format.layout import OUTBOX, RUN_DIR
from turning_git.record.mode import Assignment
from turning_git.record.state import State
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.info import find_worktree
from turning_git.views.text import counted


def next_prompt(run: RecordedRun, *, cold: bool = False) -> str:
    assignment = next_assignment(run.state)
    state = run.state
    if state.seen_by(assignment.address).due_group:
        state = fold(run.events(), mode_of)  # a copy, in which the group can start
    while started := start_of_due_group(state.seen_by(assignment.address)):
        apply(state, replace(started, seq=state.seq + 1))
    with run.history() as history:
        attempt = Attempt(
            state.seen_by(assignment.address), assignment, "next", cold=cold, history=history
        )
        shown = asyncio.run(run_attempt(attempt))
    assert isinstance(shown, Composed)
    return shown.envelope


def not_taken_in(run: RecordedRun) -> list[str]:
    """What is in the worktree but not yet in the log, and so not in the prompt."""
    if run.worktree is None:
        return []
    warnings = []
    if Checkout(run.refs, run.worktree, "work").has_changes():
        warnings.append("the worktree has edits that are not recorded yet")
    if waiting := Outbox(run.worktree / RUN_DIR / OUTBOX, ()).count_waiting():
        warnings.append(f"the outbox has {counted(waiting, 'file')} not taken in yet")
    member, info = run.state.seen_by(next_assignment(run.state).address), find_worktree(run.refs)
    if info and member.member and member.code != run.state.code:
        place = place_of(info, run.state.team, member.member)
        warnings.append(f"the code that this prompt is about is in {place}, so edit it there")
    return warnings


def next_assignment(state: State) -> Assignment:
    is_over = state.schedule_over or state.status == "cancelled"
    assignment = None if is_over else next(state.mode.upcoming(state), None)
    if assignment is None and state.group and not is_over:
        hint = "`turning resume` joins it"
        raise NothingToDo(f"the group {state.group.node.address} is not joined yet", hint=hint)
    if assignment is None:
        raise NothingToDo(f"run {state.run!r} has no turn left", hint="see `turning status`")
    return assignment
