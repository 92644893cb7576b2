"""`scan --update --rejudge`: holding a quest's recorded answers to its gate as it now is."""

from turning_git.commands.scan.screening import Found, add_verdicts
from turning_git.coordinator.attempt.judge_again import judge_answer
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.errors import OperationalError
from turning_git.gates.broken import require_no_common_crash
from turning_git.gates.scene import CannotRun
from turning_git.record.events import Standing
from turning_git.record.rules import Judgement
from turning_git.record.state import Outcome
from turning_git.views.quest_changes import Rejudged


async def judge_answers_again(context: RunContext) -> Rejudged:
    state, main = context.state, context.main
    found, code, judged = main.inspect(), state.settled[0], {}
    for turn, outcome in sorted((state.overturned | state.outcomes).items()):
        if not _has_answer(outcome, is_open=turn not in state.outcomes):
            continue
        before = _without_edits(main, outcome, code)
        try:
            judged[turn] = await judge_answer(context, found, turn, outcome.answer, before, code)
        except CannotRun as error:
            cause = f"the quest is amended, but no answer was judged again, since {error}"
            raise OperationalError(cause, hint=error.hint) from None
    require_no_common_crash(state.definition.rules, [each.checks for each in judged.values()])
    report, verdicts = Rejudged(len(judged)), {}
    moved = {"TODO": report.reopened, "REVIEW": report.to_review, "PASS": report.passed}
    for turn, judgement in judged.items():
        outcome = state.outcomes.get(turn) or state.overturned[turn]
        if outcome.ruling and not outcome.ruling.approved:  # it was rejected meanwhile
            continue
        old, new = (
            outcome.state if turn in state.outcomes else "TODO",
            _standing(outcome, judgement),
        )
        if new != old or judgement.facts != outcome.facts:
            verdicts[turn] = Found(new, judgement.root_cause, judgement.facts)
        if new != old and new in moved:
            moved[new].append(state.items[turn - 1].id)
    add_verdicts(context.journal, verdicts)
    context.journal.flush()
    return report


def _has_answer(outcome: Outcome, *, is_open: bool) -> bool:
    """One that the gate may still pass: nobody has rejected it, and its edits are in the code."""
    if outcome.state in ("SKIPPED", "BLOCKED"):
        return is_open and bool(outcome.answer)  # a rule that has gone had screened it out
    is_rejected = outcome.ruling is not None and not outcome.ruling.approved
    is_set_aside = outcome.edits is not None and outcome.state in ("REVIEW", "DONE")
    return not (is_rejected or is_set_aside)


def _without_edits(main: Workspace, outcome: Outcome, code: str) -> str:
    """The code with the item's files as it found them, so that those count as its change."""
    if outcome.edits is None:
        return code
    paths = set(main.changed_paths(outcome.edits.before, outcome.edits.after))
    return main.worktree.reverted(code, outcome.edits.before, paths)


def _standing(outcome: Outcome, judgement: Judgement) -> Standing:
    verdict = judgement.verdict
    assert verdict != "ERROR"
    if verdict == "FAIL":
        return "DONE" if outcome.state == "DONE" else "TODO"
    seen = {fact.rule for fact in outcome.facts}
    is_approved = outcome.ruling and all(fact.rule in seen for fact in judgement.facts)
    if is_approved or (outcome.ruling and outcome.ruling.answer is not None):
        return "PASS"
    # Edits that are in the code cannot wait outside it for a ruling.
    return "TODO" if verdict == "REVIEW" and outcome.edits else verdict
