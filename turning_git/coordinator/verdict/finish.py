"""Deciding whether a run is done. Finishing the schedule has no say in it."""

from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from turning_git.coordinator.context import RunContext
from turning_git.coordinator.verdict.doubts import doubts_about
from turning_git.coordinator.workspace.checks import CheckRunner, SetupFailed
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.gates.runner import commands_of
from turning_git.gates.scene import CannotRun
from turning_git.record import events as e
from turning_git.record.rules import Check, Fact, Judgement, Rule
from turning_git.record.state import State
from turning_git.record.verdict import decide, decide_with_own
from turning_git.system.environment.project import foreign_code
from turning_git.system.processes.background import in_background

_SETUP = Rule("setup", "built-in", {})
_PASSES_ONLY_IN_WORKTREE = (
    "it passes in the worktree but fails in a fresh checkout, so it depends on something that is "
    "not recorded, such as an ignored file; have `setup` make it, or name it in .worktreeinclude "
    "before you start a run"
)


async def finish(context: RunContext) -> None:
    state, journal = context.state, context.journal
    if not state.schedule_over:
        journal.record(e.ScheduleExhausted(turns=state.turns_done))
    if needs_verdict(state):
        journal.record(await _conclude(context))


def needs_verdict(state: State) -> bool:
    if state.ending is None or state.edited_since_verdict or state.status in ("failed", "halted"):
        return True
    return state.status == "needs_review" and state.seq > state.ending.seq


async def stop_if_passing(context: RunContext) -> bool:
    """Under --until-pass, end the run after a root round if it would complete."""
    state = context.state
    between_rounds = state.turns_done % state.team.turns_per_round == 0 and not state.progress
    promising = state.turns_done > state.extended_after and state.acceptance.verdict == "PASS"
    if not (state.definition.until_pass and between_rounds and promising):
        return False
    verdict = await _conclude(context)
    if isinstance(verdict, e.RunCompleted):
        context.journal.add(e.ScheduleStopped(turns=state.turns_done))
        context.journal.record(verdict)
    return state.schedule_over


def judge_commit(
    runner: CheckRunner, state: State, path: Path, commit: str, changed: Collection[str]
) -> tuple[Judgement, tuple[str, ...]]:
    """Run the acceptance rules in a fresh checkout. Also names code that is not its own."""
    definition = state.definition
    try:
        with runner.fresh_checkout(path, commit) as directory:
            checks = runner.check(definition.acceptance_rules, directory, changed)
            return decide(definition.rules, checks), _foreign_code(runner, state, directory)
    except SetupFailed as error:
        fact = Fact("setup", "exit 0 in a fresh checkout", str(error))
        return decide([_SETUP], [Check(_SETUP.name, (fact,), runner.setup)]), ()


async def _conclude(context: RunContext) -> e.Ending | e.RunHalted:
    context.is_concluding = True
    try:
        judgement, foreign = await _judge(context.main)
    except CannotRun as error:
        return e.RunHalted(reason="gate", detail=str(error), hint=error.hint)
    finally:
        context.is_concluding = False
    state = context.state
    context.main.take_in()
    if own := state.mode.criteria(state):
        judgement = decide_with_own([*state.definition.rules, _SETUP], judgement.checks, own)
    doubts = [*doubts_about(context.main, judgement), *map(e.LooseEnd, foreign)]
    failed = judgement.verdict == "FAIL"
    kind = e.RunFailed if failed else e.ReviewRequested if doubts else e.RunCompleted
    return kind(
        verdict="FAIL" if failed else "REVIEW" if doubts else "PASS",
        root_cause=judgement.root_cause,
        facts=judgement.facts,
        checks=judgement.checks,
        doubts=tuple(context.main.runner.redactor.within(doubts)),
        tree=state.code,
        commit=state.work,
    )


async def _judge(main: Workspace) -> tuple[Judgement, tuple[str, ...]]:
    state, runner, rules = main.state, main.runner, main.state.definition.acceptance_rules
    if not rules:
        return decide((), ()), ()
    if state.definition.judge == "worktree":
        main.journal.reporter.note("judging in the worktree")
        checks = await main.check(rules, files=state.code, judged=state.code)
        foreign = _foreign_code(runner, state, main.worktree.path)
        return decide(state.definition.rules, checks), foreign
    main.journal.reporter.note("judging in a fresh checkout")
    path = main.worktree.info.spare("judge")
    changed = main.changed_paths(state.started.tree, state.code)
    judgement, foreign = await in_background(
        runner.supervisor, lambda: judge_commit(runner, state, path, state.work, changed)
    )
    return await _explain_by_worktree(main, judgement), foreign


async def _explain_by_worktree(main: Workspace, fresh: Judgement) -> Judgement:
    state = main.state
    failing = {check.rule for check in fresh.checks if check.fired}
    rules = [rule for rule in state.definition.acceptance_rules if rule.name in failing]
    here = await main.check(rules, files=state.code, judged=state.code)
    passing = {check.rule for check in here if not check.fired}
    if not passing:
        return fresh
    fact = Fact("a fresh checkout", "the same result as in the worktree", _PASSES_ONLY_IN_WORKTREE)
    checks = [replace(c, facts=(fact, *c.facts)) if c.rule in passing else c for c in fresh.checks]
    return decide(state.definition.rules, checks)


def _foreign_code(runner: CheckRunner, state: State, directory: Path) -> tuple[str, ...]:
    commands = commands_of(state.definition.acceptance_rules)
    if not commands:
        return ()
    users = runner.refs.repository.checkout
    return foreign_code(directory, users, runner.inherited, commands)
