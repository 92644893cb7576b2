"""The first step: the envelope, and the session that it is for."""

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.results import Composed, Generated, StepResult, failed_with
from turning_git.record.agents import Usage
from turning_git.record.events import SessionReconstructed


async def compose(attempt: Attempt, earlier: Composed | None) -> Composed:
    state = attempt.state
    cold = attempt.cold or attempt.session.id is None or attempt.session.compacted
    return Composed(
        state.mode.envelope(state, attempt.assignment, attempt.read, cold=cold), state.seq
    )


async def show(attempt: Attempt, prompt: Composed) -> Composed:
    """The caller prints it; nothing is recorded."""
    return prompt


def why_session_is_lost(attempt: Attempt, result: StepResult) -> str | None:
    agent, session = attempt.assignment.agent, attempt.session
    if agent.memory == "none":
        is_news = session.cursor and not session.reconstructions
        return "this agent keeps no session" if is_news else None
    if session.id and (failure := failed_with(result, "session_lost")):
        return failure.detail
    if session.id and agent.memory == "own" and session.home != attempt.workspace.worktree.info.key:
        return "its session is on another machine or in another worktree"
    return None


async def reconstruct(attempt: Attempt, result: Composed | Generated) -> None:
    reason = why_session_is_lost(attempt, result) or "turn.md asked for it"
    usage = result.reply.usage if isinstance(result, Generated) else Usage()
    event = SessionReconstructed(address=attempt.assignment.address, reason=reason, usage=usage)
    attempt.workspace.journal.record(event)
    if isinstance(result, Generated):
        attempt.reported.remove()
