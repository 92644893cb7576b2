"""Judging a run's work as it would be on a branch."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from turning_git.coordinator.workspace.checks import CheckRunner
from turning_git.coordinator.writer.journal import Journal
from turning_git.gates.comparison.compare import RuleRun, compare
from turning_git.gates.results import RuleResult
from turning_git.record.rules import Judgement, Rule, tests_in
from turning_git.record.verdict import decide
from turning_git.store.objects.trees import differences


def judge_landing(
    journal: Journal, runner: CheckRunner, place: Path, start: str, tree: str, rules: Sequence[Rule]
) -> Judgement:
    """What may go on failing is what fails on the branch, unless the run had fixed it."""
    log, state = journal.log, journal.state

    def results_on(code: str, rules: Sequence[Rule]) -> dict[str, RuleResult]:
        changed = [change.path for change in differences(log.objects, start, code)]
        with runner.fresh_checkout(place, log.scratch_commit(code)) as folder:
            return {result.check.rule: result for result in runner.check(rules, folder, changed)}

    now = results_on(tree, rules)
    tolerant = [rule for rule in rules if rule.tolerate_base and now[rule.name].check.fired]
    before = results_on(start, tolerant) if tolerant else {}
    fixed = set(tests_in(state.acceptance.checks, "fixed"))
    for name, result in before.items():
        before[name] = replace(
            result, tests={t: o for t, o in result.tests.items() if t not in fixed}
        )
    checks = [compare(rule, before.get(rule.name), [RuleRun(now[rule.name])]) for rule in rules]
    return decide([*state.definition.rules, *rules], checks)
