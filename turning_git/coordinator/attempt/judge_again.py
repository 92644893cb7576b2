"""Judging an item's answer outside an attempt, exactly as an attempt's would be."""

from dataclasses import dataclass

from turning_git.agents.protocol import Reply
from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.judge import judge
from turning_git.coordinator.attempt.results import Collected, Composed
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.workspace.workspace import Inspection
from turning_git.record.rules import Judgement
from turning_git.record.state import Progress


@dataclass(frozen=True, kw_only=True)
class _WithoutAgent(Attempt):
    code_before: str

    @property
    def progress(self) -> Progress:
        state, tries = self.state, self.state.tries_of(self.assignment.turn)
        return Progress(self.code_before, state.work, state.acceptance, tries=tries)


async def judge_answer(
    context: RunContext, found: Inspection, turn: int, answer: str, before: str, after: str
) -> Judgement:
    """As if it came with the edits that turn the tree `before` into `after`. Raises CannotRun."""
    state, held = context.state, (context, context.main)
    assignment = state.mode.assignment(state, turn)
    attempt = _WithoutAgent(state, assignment, "submit", held, code_before=before)
    judged = await judge(attempt, Collected(Composed("", state.seq), Reply(answer), found, after))
    if judged.gate_fault:
        raise judged.gate_fault
    return judged.judgement
