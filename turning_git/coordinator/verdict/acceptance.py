"""Judging code by the acceptance rules: after a turn, and when a verdict is due."""

from collections.abc import Sequence

from turning_git.coordinator.verdict.judged_tree import JudgedTree
from turning_git.coordinator.verdict.markers import markers_between
from turning_git.coordinator.verdict.proof import missing_proof, with_proof
from turning_git.coordinator.verdict.rule_runs import Place
from turning_git.coordinator.workspace.checks import SetupFailed
from turning_git.gates.comparison.compare import failed_in
from turning_git.gates.runner import runs_commands
from turning_git.record.rules import Check, Fact, Judgement, Rule, tests_in
from turning_git.record.verdict import decide_with_own


async def judge_after_turn(code: JudgedTree) -> Judgement:
    rules = code.definition.rules_after_turns
    await code.runner.run([r for r in rules if not code.runs(r, "worktree")], code.tree, "worktree")
    return await _decided(code, rules, "worktree")


async def judge_for_verdict(
    code: JudgedTree, own: Sequence[Check]
) -> tuple[Judgement, Sequence[str]]:
    """`own` are the mode's checks. Also says where other code than this was tested."""
    rules, place, workspace = (
        code.definition.acceptance_rules,
        code.definition.judge,
        code.workspace,
    )
    try:
        await _run_for_verdict(code, rules, place)
    except SetupFailed as error:
        fact = Fact("setup", "exit 0 in a fresh checkout", str(error))
        return decide_with_own((), (), [*own, Check("setup", (fact,), workspace.runner.setup)]), ()
    judgement = await _decided(code, rules, place, own, is_final=True)
    if place == "worktree":
        return judgement, workspace.runner.foreign_code(rules, workspace.worktree.path)
    foreign = (line for rule in rules for line in code.runs(rule, place)[-1].foreign)
    return judgement, list(dict.fromkeys(foreign))


async def _run_for_verdict(code: JudgedTree, rules: Sequence[Rule], place: Place) -> None:
    def is_settled(rule: Rule) -> bool:
        has_run = code.runs(rule, place) and not code.is_judged_again
        return bool(has_run) and (place == "worktree" or not code.check(rule, place).fired)

    reporter = code.workspace.journal.reporter
    if due := [rule for rule in rules if not is_settled(rule)]:
        reporter.note(f"judging in {'a fresh checkout' if place == 'checkout' else 'the worktree'}")
    await code.runner.run(due, code.tree, place)
    suspects = [rule for rule in due if place == "checkout" and _may_be_a_flake(code, rule)]
    for _ in range(code.definition.limits.reruns):
        if suspects := [rule for rule in suspects if code.check(rule, place).fired]:
            reporter.note("running what failed again, to see whether it is flaky")
            await code.runner.run(suspects, code.tree, place)


def _may_be_a_flake(code: JudgedTree, rule: Rule) -> bool:
    *earlier, last = (*code.runs(rule, "worktree"), *code.runs(rule, "checkout"))
    failed_alike = any(failed_in(run.result) == failed_in(last.result) for run in earlier)
    return runs_commands([rule]) and not failed_alike


async def _decided(
    code: JudgedTree,
    rules: Sequence[Rule],
    place: Place,
    own: Sequence[Check] = (),
    *,
    is_final: bool = False,
) -> Judgement:
    gate, checks = code.definition.rules, [code.check(rule, place) for rule in rules]
    own = [*own, *markers_between(code.objects, code.base, code.tree)]
    if decide_with_own(gate, checks, own).verdict == "FAIL":
        return decide_with_own(gate, checks, own)
    if asked := [rule for rule in rules if rule.prove]:
        checks = await with_proof(code, asked, checks, place)
        own += [] if tests_in(checks, "proving") else [missing_proof(code)]
    elif is_final and code.state.mode.checks_every_change and not tests_in(checks, "fixed"):
        checks = await with_proof(code, rules, checks, place)  # nothing else shows that it works
    return decide_with_own(gate, checks, own)
