"""`revise`: give a team more to do, and drive it to a new verdict."""

from collections.abc import Sequence

from turning_git.commands.resume import drive, driving
from turning_git.commands.start.options import Options, budget_with
from turning_git.coordinator.budget import require_within_turn_limit
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.reporter import Reporter
from turning_git.errors import TurningError
from turning_git.language.parser import parse
from turning_git.language.tree import Team, find
from turning_git.outbox.message_files import LARGEST_MESSAGE
from turning_git.record.events import Ending, Feedback, LimitsChanged, RunRevised
from turning_git.record.state import State
from turning_git.store.repository import RunRefs
from turning_git.views.feedback import feedback as feedback_text


def revise(refs: RunRefs, text: str, budgets: Options, reporter: Reporter, *, trust: bool) -> None:
    if not text.strip():
        raise TurningError("the revision is blank", hint='say what to do: `turning revise "..."`')
    if len(text.encode(errors="replace")) > LARGEST_MESSAGE:
        hint = "put it in a file in the worktree, and name that"
        raise TurningError(f"the revision is larger than {LARGEST_MESSAGE >> 10} KiB", hint=hint)

    def record(context: RunContext) -> None:
        if (budget := budget_with(context.state.budget, budgets)) != context.state.budget:
            context.journal.add(LimitsChanged(budget=budget))
        add_revision(context, text)

    with driving(refs, reporter, trust=trust, first=record) as context:
        drive(context)


def add_revision(context: RunContext, text: str, feedback: Sequence[Feedback] = ()) -> None:
    """It allows as many rounds as the run began with, and stops at the first that completes."""
    state = context.state
    require_a_team(state)
    team = find(parse(state.definition.expression), state.repeating[0].address)
    assert isinstance(team, Team)
    planned = state.turns_done if state.schedule_over else state.turns_total
    require_within_turn_limit(planned + team.turns, state.budget)
    text = context.main.runner.redactor.text(text.strip())
    context.journal.record(RunRevised(text=text, rounds=team.rounds, feedback=tuple(feedback)))


def failure_after_merge(branch: str, ending: Ending) -> Feedback:
    facts = f"The checks now fail.\n{feedback_text(ending.judgement)}"
    return Feedback(key="", kind="conflict", sender=branch, body=facts)


def require_a_team(state: State) -> None:
    if state.mode.has_items or "root" in state.definition.reviews:
        what = "a quest" if state.mode.has_items else "a review"
        hint = f"start a team from its code with `turning run --base {state.run}`"
        hint = hint if state.mode.has_items else "start another with `turning review`"
        raise TurningError(
            f"run {state.run!r} is {what}, and only a team can be revised", hint=hint
        )
