"""Deciding whether a run is done. Finishing the schedule has no say in it."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from turning_git.coordinator.attempt.judge import check_in_worktree
from turning_git.coordinator.workspace.checks import CheckRunner, SetupFailed
from turning_git.coordinator.workspace.workspace import Desk
from turning_git.gates.guards.touched import touched_checks
from turning_git.gates.runner import commands_of
from turning_git.gates.scene import CannotRun
from turning_git.record import events as e
from turning_git.record.rules import Check, Fact, Judgement, Rule
from turning_git.record.state import State
from turning_git.record.verdict import decide, decide_with_own
from turning_git.store.objects.database import Objects
from turning_git.store.objects.trees import LINK, Tree, differences
from turning_git.system.environment.project import foreign_code
from turning_git.views.files.final_page import open_request
from turning_git.views.text import one_line

_SETUP = Rule("setup", "built-in", {})
_PASSES_ONLY_IN_WORKTREE = (
    "it passes in the worktree but fails in a fresh checkout, so it depends on something that is "
    "not recorded, such as an ignored file; have `setup` make it, or name it in .worktreeinclude "
    "before you start a run"
)


async def finish(desk: Desk) -> None:
    state, journal = desk.state, desk.journal
    if not state.schedule_over:
        journal.record(e.ScheduleExhausted(turns=state.turns_done))
    if needs_verdict(state):
        journal.record(await _conclude(desk))


def needs_verdict(state: State) -> bool:
    if state.ending is None or state.edited_since_verdict or state.status in ("failed", "halted"):
        return True
    return state.status == "needs_review" and state.seq > state.ending.seq


async def stop_if_passing(desk: Desk) -> bool:
    """Under --until-pass, end the run after a root round if it would complete."""
    state = desk.state
    between_rounds = state.turns_done % state.team.turns_per_round == 0 and not state.progress
    promising = state.turns_done > state.extended_after and state.acceptance.verdict == "PASS"
    if not (state.definition.until_pass and between_rounds and promising):
        return False
    verdict = await _conclude(desk)
    if isinstance(verdict, e.RunCompleted):
        desk.journal.add(e.ScheduleStopped(turns=state.turns_done))
        desk.journal.record(verdict)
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


async def _conclude(desk: Desk) -> e.Ending | e.RunHalted:
    desk.is_concluding = True
    try:
        judgement, foreign = await _judge(desk)
    except CannotRun as error:
        return e.RunHalted(reason="gate", detail=str(error), hint=error.hint)
    finally:
        desk.is_concluding = False
    state = desk.state
    desk.take_in()
    if own := desk.mode.criteria(state):
        judgement = decide_with_own([*state.definition.rules, _SETUP], judgement.checks, own)
    doubts = [*_doubts(desk, judgement), *map(e.LooseEnd, foreign)]
    failed = judgement.verdict == "FAIL"
    kind = e.RunFailed if failed else e.ReviewRequested if doubts else e.RunCompleted
    return kind(
        verdict="FAIL" if failed else "REVIEW" if doubts else "PASS",
        root_cause=judgement.root_cause,
        facts=judgement.facts,
        checks=judgement.checks,
        doubts=tuple(desk.runner.redactor.within(doubts)),
        tree=state.code,
        commit=state.work,
    )


async def _judge(desk: Desk) -> tuple[Judgement, tuple[str, ...]]:
    state, runner, rules = desk.state, desk.runner, desk.state.definition.acceptance_rules
    if not rules:
        return decide((), ()), ()
    if state.definition.judge == "worktree":
        desk.reporter.note("judging in the worktree")
        checks = await check_in_worktree(desk, rules, files=state.code, judged=state.code)
        foreign = _foreign_code(runner, state, desk.worktree.path)
        return decide(state.definition.rules, checks), foreign
    desk.reporter.note("judging in a fresh checkout")
    path = desk.worktree.info.spare("judge")
    changed = desk.changed_paths(state.started.tree, state.code)
    judgement, foreign = await desk.in_background(
        lambda: judge_commit(runner, state, path, state.work, changed)
    )
    return await _explain_by_worktree(desk, judgement), foreign


async def _explain_by_worktree(desk: Desk, fresh: Judgement) -> Judgement:
    state = desk.state
    failing = {check.rule for check in fresh.checks if check.fired}
    rules = [rule for rule in state.definition.acceptance_rules if rule.name in failing]
    here = await check_in_worktree(desk, rules, files=state.code, judged=state.code)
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


def _doubts(desk: Desk, judgement: Judgement) -> list[e.LooseEnd]:
    state = desk.state
    found = desk.mode.doubts(state)
    if judgement.verdict == "REVIEW":
        rules = dict.fromkeys(fact.rule for fact in judgement.facts)
        found += [e.LooseEnd(f"the rule {rule} asks for a review") for rule in rules]
    for request in state.requests.values():
        if (message := request.message).kind == "blocker":
            found.append(
                e.LooseEnd(open_request("blocker", message.id, message.body), request.owner)
            )
    if state.definition.guard_checks and commands_of(state.definition.rules):
        facts = _touched_checks(state, desk.journal.log.objects)
        found += [
            e.LooseEnd(f"the checks were touched: {f.where}: {one_line(f.actual, 200)}")
            for f in facts
        ]
    found += map(e.LooseEnd, _will_not_travel(desk))
    return found + [e.LooseEnd(f"not recorded: {path}") for path in state.unrecorded]


def _will_not_travel(desk: Desk) -> Iterator[str]:
    """Recorded changes that work here and would not in a clone."""
    state, objects = desk.state, desk.journal.log.objects
    here = (desk.worktree.path, desk.journal.refs.repository.checkout)
    for path, _, new in differences(objects, state.started.tree, state.code):
        if new and new.mode == LINK:
            target = (
                desk.worktree.info.spare("judge")
                / Path(path).parent
                / os.fsdecode(objects.read(new.oid))
            )
            if any(Path(os.path.normpath(target)).is_relative_to(folder) for folder in here):
                yield f"{path} is a link into a checkout on this machine"
        elif new and path == ".gitmodules":
            yield ".gitmodules changed, and a new submodule is recorded only as ordinary files"


def _touched_checks(state: State, objects: Objects) -> tuple[Fact, ...]:
    base, now = Tree(objects, state.started.tree), Tree(objects, state.code)
    changed: dict[str, Literal["added", "modified", "deleted"]] = {
        path: "modified" if old and new else "added" if new else "deleted"
        for path, old, new in differences(objects, state.started.tree, state.code)
    }

    rules = state.definition.rules
    return touched_checks(
        rules, changed, lambda p: base.read(p) or b"", lambda p: now.read(p) or b""
    )
