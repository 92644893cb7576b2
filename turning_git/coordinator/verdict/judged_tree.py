"""One tree of code under judgement, and what the recorded runs of each rule say of it."""

from collections.abc import Sequence

from msgspec.structs import replace

from turning_git.coordinator.verdict.rule_runs import Place, RuleRunner
from turning_git.coordinator.workspace.checks import SetupFailed
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.gates.comparison.compare import RuleRun, compare, compare_quick_check, flaky_in
from turning_git.gates.results import RuleResult
from turning_git.record.definition import Definition
from turning_git.record.rules import Check, Fact, Rule

_PASSES_ONLY_IN_WORKTREE = (
    "it passes in the worktree but fails in a fresh checkout, so it depends on something that is "
    "not recorded, such as an ignored file; have `setup` make it, or name it in .worktreeinclude "
    "before you start a run"
)
_OR_FLAKY = "; or else it is flaky, which `limits.reruns` would show"


class JudgedTree:
    def __init__(
        self, workspace: Workspace, tree: str, files: str, amended: Definition | None = None
    ) -> None:
        """`files` is the tree that the workspace holds."""
        self.workspace, self.state = workspace, workspace.state
        self.definition = amended or self.state.definition
        self.tree, self.base = tree, self.state.base.tree
        self.objects = workspace.journal.log.objects
        self.runner = RuleRunner(workspace, files, self.definition)
        self.is_judged_again = self.state.ending is not None and amended is None
        """The user may have mended something outside the code, so no earlier run will do."""

    def runs(self, rule: Rule, place: Place) -> list[RuleRun]:
        return self.runner.recorded.of(rule, self.tree, place)

    def base_result(self, rule: Rule) -> RuleResult | None:
        return next((run.result for run in self.runner.recorded.on_base(rule, self.base)), None)

    def check(self, rule: Rule, place: Place) -> Check:
        """The rule must have been run there."""
        runs, base = self.runs(rule, place), self.base_result(rule)
        if rule.when == "change":
            full = filter(None, map(self.base_result, self.definition.acceptance_rules))
            return compare_quick_check(rule, list(full), runs[-1])
        elsewhere = self.runs(rule, "worktree") if place == "checkout" else []
        check = compare(rule, base, runs, elsewhere, self.unreliable(rule))
        if check.fired and elsewhere and not compare(rule, base, elsewhere).fired:
            why = _PASSES_ONLY_IN_WORKTREE + (_OR_FLAKY if len(runs) == 1 else "")
            fact = Fact("a fresh checkout", "the same result as in the worktree", why)
            return replace(check, facts=(fact, *check.facts))
        return check

    def unreliable(self, rule: Rule) -> set[str]:
        """The tests that were flaky on the base, or on any code since."""
        return self.state.flaky | flaky_in(self.runner.recorded.on_base(rule, self.base))

    async def results_on(
        self, other: str, rules: Sequence[Rule], doing: str
    ) -> dict[str, RuleResult]:
        """By rule, on a tree that is made for comparing. None come if `setup` fails on it."""
        place, recorded, reporter = (
            self.definition.judge,
            self.runner.recorded,
            self.workspace.journal.reporter,
        )
        if due := [r for r in rules if self.is_judged_again or not recorded.of(r, other, place)]:
            reporter.note(doing)
        try:
            await self.runner.run(due, other, place)
        except SetupFailed as error:
            reporter.warn(f"{doing}: {error}")
            return {}
        return {rule.name: recorded.of(rule, other, place)[-1].result for rule in rules}
