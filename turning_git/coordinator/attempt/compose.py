"""The first step: the envelope, and the session that it is for."""

from turning_git.agents.protocol import Reply
from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.modes.registry import mode_of
from turning_git.record.events import SessionReconstructed


async def compose(attempt: Attempt) -> None:
    state = attempt.state
    cold = attempt.cold or attempt.session.id is None
    attempt.envelope = mode_of(state.definition).envelope(state, attempt.assignment, cold=cold)
    attempt.saw = state.seq
    attempt.reply = Reply()


async def show(attempt: Attempt) -> None:
    """The caller prints `attempt.envelope`; nothing is recorded."""


def why_session_is_lost(attempt: Attempt) -> str | None:
    agent, session, failure = attempt.assignment.agent, attempt.session, attempt.reply.failure
    if agent.memory == "none":
        is_news = session.cursor and not session.reconstructions
        return "this agent keeps no session" if is_news else None
    if session.id and failure and failure.kind == "session_lost":
        return failure.detail
    if session.id and agent.memory == "own" and session.home != attempt.desk.worktree.info.key:
        return "it was kept on another machine or in another worktree"
    return None


async def reconstruct(attempt: Attempt) -> None:
    reason = why_session_is_lost(attempt) or "turn.md asked for it"
    event = SessionReconstructed(address=attempt.assignment.address, reason=reason)
    attempt.desk.journal.record(event)
