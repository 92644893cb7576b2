"""Ending a run. Finishing the schedule has no say in whether it is done."""

from collections.abc import Sequence

from msgspec.structs import replace

from turning_git.coordinator.context import RunContext
from turning_git.coordinator.integration.merge_in import follow_hand_merge
from turning_git.coordinator.verdict.acceptance import judge_for_verdict
from turning_git.coordinator.verdict.doubts import doubts_about, objections
from turning_git.coordinator.verdict.judged_tree import JudgedTree
from turning_git.coordinator.verdict.proof import failing_old_tests
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.gates.scene import CannotRun
from turning_git.record import events as e
from turning_git.record.early_stop import (
    is_approved_without_a_check,
    is_between_rounds,
    is_stuck,
    may_complete,
)
from turning_git.record.rules import Check, Judgement
from turning_git.record.state import State


async def finish(context: RunContext) -> None:
    state, journal = context.state, context.journal
    if not state.schedule_over:
        journal.record(e.ScheduleExhausted(turns=state.turns_done))
    if halt := await follow_hand_merge(context.main):
        context.record_stop(halt)
    elif needs_verdict(state):
        journal.record(await _conclude(context))


def needs_verdict(state: State) -> bool:
    if state.ending is None or state.edited_since_verdict or state.status in ("failed", "halted"):
        return True
    return state.status == "needs_review" and state.seq > state.ending.seq


async def stop_early(context: RunContext) -> bool:
    """Between two rounds, end a run that more rounds would not help. True if it has stopped."""
    state, journal = context.state, context.journal
    if not is_between_rounds(state):
        return False
    if halt := await follow_hand_merge(context.main):
        context.record_stop(halt)
        return True
    stuck, unchecked = is_stuck(state), is_approved_without_a_check(state)
    # A later edit may or may not have met an objection, so its critic gets to look again.
    is_opposed = bool(objections(state) or state.objections)
    if not (stuck or ((unchecked or may_complete(state)) and not is_opposed)):
        return False
    verdict = await _conclude(context)
    if isinstance(verdict, e.RunHalted):
        context.record_stop(verdict)
        return True
    is_done = isinstance(verdict, e.RunCompleted) or (unchecked and verdict.verdict != "FAIL")
    if is_done or stuck:
        journal.add(e.ScheduleStopped(turns=state.turns_done, stuck=not is_done))
        journal.record(verdict)
    else:
        journal.record(
            e.RoundJudged(judgement=verdict.judgement, doubts=verdict.doubts, tree=verdict.tree)
        )
    return state.schedule_over


async def _conclude(context: RunContext) -> e.Ending | e.RunHalted:
    if context.state.is_rejudge_due:
        detail = "the answers are still to be judged again"
        return e.RunHalted(reason="gate", detail=detail, hint="`turning loop` does that")
    context.is_concluding = True
    try:
        return await verdict_on(context.main, context.state.mode.criteria(context.state))
    except CannotRun as error:
        return e.RunHalted(reason="gate", detail=str(error), hint=error.hint)
    finally:
        context.is_concluding = False


async def verdict_on(workspace: Workspace, criteria: Sequence[Check]) -> e.Ending:
    """How a run would end with this workspace's recorded code. Raises CannotRun."""
    state = workspace.state
    code = JudgedTree(workspace, state.code, state.code)
    judgement, foreign = await judge_for_verdict(code, criteria)
    is_guarded = state.definition.guard_checks and judgement.verdict != "FAIL"
    disarmed = await failing_old_tests(code, judgement.checks) if is_guarded else []
    workspace.take_in()
    judgement = _not_fixed(judgement, disarmed)
    doubts = [*doubts_about(workspace, judgement, disarmed), *map(e.LooseEnd, foreign)]
    failed = judgement.verdict == "FAIL"
    kind = e.RunFailed if failed else e.ReviewRequested if doubts else e.RunCompleted
    return kind(
        verdict="FAIL" if failed else "REVIEW" if doubts else "PASS",
        root_cause=judgement.root_cause,
        facts=judgement.facts,
        checks=judgement.checks,
        doubts=tuple(workspace.runner.redactor.within(doubts)),
        tree=state.code,
        commit=state.work,
    )


def _not_fixed(judgement: Judgement, names: list[str]) -> Judgement:
    """A test that passes only because it was edited has not been fixed."""

    def corrected(check: Check) -> Check:
        if not (check.tests and names):
            return check
        fixed = tuple(sorted(set(check.tests.fixed) - set(names)))
        return replace(check, tests=replace(check.tests, fixed=fixed))

    return replace(judgement, checks=tuple(map(corrected, judgement.checks)))
