"""`scan --update --rejudge`: holding a quest's recorded answers to its gate as it now is."""

from turning_git.commands.scan.screening import Found, add_verdicts
from turning_git.coordinator.attempt.judge_again import judge_answer
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.integration.reopened import (
    edited_tree,
    set_aside_unfinished,
    take_out_edits,
)
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.gates.broken import require_no_common_crash
from turning_git.gates.scene import CannotRun
from turning_git.record.events import EditsApproved, RejudgeFinished, RunHalted, Standing
from turning_git.record.rules import Judgement
from turning_git.record.state import Outcome, State
from turning_git.store.merges import merge
from turning_git.views.quest.changes import Rejudged, rejudged_lines
from turning_git.views.text import counted, listed


async def finish_amending(context: RunContext) -> RunHalted | None:
    """Do what a `scan --update` or a `retry` has left undone, before the loop goes on."""
    take_out_edits(context.main)
    if context.state.is_rejudge_due:
        try:
            report = await judge_answers_again(context)
        except CannotRun as error:
            return halt_for(error)
        for line in rejudged_lines(report):
            context.journal.reporter.note(line)
    return None


def halt_for(error: CannotRun) -> RunHalted:
    detail = f"the answers are still to be judged again, since {error}"
    return RunHalted(reason="gate", detail=detail, hint=error.hint)


async def judge_answers_again(context: RunContext) -> Rejudged:
    """Raises CannotRun, and is then still due."""
    state = context.state
    old = {turn: _standing_now(state, turn) for turn in _answers(state)}
    await _judge_in_place(context)
    take_out_edits(context.main)
    conflicting = await _judge_set_aside(context)
    context.journal.record(RejudgeFinished())
    if conflicting:
        ids = listed([state.items[turn - 1].id for turn in conflicting], most=5)
        context.journal.reporter.warn(
            f"the edits of {counted(len(conflicting), 'item')} conflict with later ones, "
            f"so they were not judged and need a `turning retry`: {ids}"
        )
    report = Rejudged(len(old) - len(conflicting))
    moved = {"TODO": report.reopened, "REVIEW": report.to_review, "PASS": report.passed}
    for turn, standing in old.items():
        if (new := _standing_now(state, turn)) != standing and new in moved:
            moved[new].append(state.items[turn - 1].id)
    return report


async def _judge_in_place(context: RunContext) -> None:
    state, main = context.state, context.main
    found, code, judged = main.inspect(), state.settled[0], {}
    for turn, outcome in _answers(state).items():
        if not _is_set_aside(state, turn, outcome):
            before = _without_edits(main, outcome, code)
            judged[turn] = await judge_answer(context, found, turn, outcome.answer, before, code)
    require_no_common_crash(state.definition.rules, [each.checks for each in judged.values()])
    _record(main, _news(state, judged, in_place=True))


async def _judge_set_aside(context: RunContext) -> list[int]:
    """Each on top of the last that passed. Returns the turns of those that do not merge.

    That includes those just taken out, since another item's edits may have made them fail.
    """
    state, main, journal, conflicting = context.state, context.main, context.journal, []
    for turn, outcome in _answers(state).items():
        if not (outcome.edits and _is_set_aside(state, turn, outcome)):
            continue
        code, edits = state.settled[0], outcome.edits
        merged = merge(journal.log, edits.before, code, edited_tree(journal, edits))
        if merged.conflicts:
            conflicting.append(turn)
            continue
        found = main.inspect()
        judgement = await judge_answer(context, found, turn, outcome.answer, code, merged.tree)
        news = _news(state, {turn: judgement}, in_place=False)
        if turn in news and news[turn].state in ("PASS", "UNCHECKED") and merged.tree != code:
            set_aside_unfinished(main)
            found = main.inspect()
            add_verdicts(journal, news)
            main.record_files(EditsApproved(items=(state.items[turn - 1].id,)), found, merged.tree)
        else:
            _record(main, news)
    return conflicting


def _record(main: Workspace, news: dict[int, Found]) -> None:
    if any(turn in news and news[turn].state != "TODO" for turn in main.state.progress):
        set_aside_unfinished(main)  # or what an interrupted attempt left would stay, unjudged
    add_verdicts(main.journal, news)
    main.journal.flush()


def _news(state: State, judged: dict[int, Judgement], *, in_place: bool) -> dict[int, Found]:
    news = {}
    for turn, judgement in judged.items():
        outcome = state.outcomes.get(turn) or state.overturned[turn]
        if _is_rejected(outcome):  # while it was being judged
            continue
        old, new = _standing_now(state, turn), _standing(outcome, judgement)
        if new == "REVIEW" and in_place and outcome.edits:
            new = "TODO"  # edits wait for a ruling outside the code, so they must come out first
        known = state.progress_of(turn).feedback if old == "TODO" else outcome
        if new != old or judgement.facts != (known.facts if known else ()):
            news[turn] = Found(new, judgement.root_cause, judgement.facts)
    return news


def _answers(state: State) -> dict[int, Outcome]:
    """Those that the gate may still pass."""
    return {
        turn: outcome
        for turn, outcome in sorted((state.overturned | state.outcomes).items())
        if _has_answer(outcome, is_open=turn not in state.outcomes)
    }


def _has_answer(outcome: Outcome, *, is_open: bool) -> bool:
    if outcome.state in ("SKIPPED", "BLOCKED"):
        return is_open and bool(outcome.answer)  # a rule that has gone had screened it out
    return not _is_rejected(outcome)


def _is_rejected(outcome: Outcome) -> bool:
    return outcome.ruling is not None and not outcome.ruling.approved


def _is_set_aside(state: State, turn: int, outcome: Outcome) -> bool:
    has_passed = _standing_now(state, turn) in ("PASS", "UNCHECKED")
    is_in_code = has_passed or outcome.edits in state.unpassed_edits.get(turn, ())
    return outcome.edits is not None and not is_in_code


def _without_edits(main: Workspace, outcome: Outcome, code: str) -> str:
    """The code with the item's files as it found them, so that those count as its change."""
    if outcome.edits is None:
        return code
    paths = main.changed_paths(outcome.edits.before, edited_tree(main.journal, outcome.edits))
    return main.worktree.reverted(code, outcome.edits.before, set(paths))


def _standing_now(state: State, turn: int) -> Standing:
    return state.outcomes[turn].state if turn in state.outcomes else "TODO"


def _standing(outcome: Outcome, judgement: Judgement) -> Standing:
    verdict = judgement.verdict
    assert verdict != "ERROR"
    if verdict == "FAIL":
        return "DONE" if outcome.state == "DONE" else "TODO"
    seen = {fact.rule for fact in outcome.facts}
    is_approved = outcome.ruling and all(fact.rule in seen for fact in judgement.facts)
    if is_approved or (outcome.ruling and outcome.ruling.answer is not None):
        return "PASS"
    return verdict
