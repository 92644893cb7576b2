"""Judging one tree by the acceptance rules: against the base, for flakes, and for proof."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from turning_git.coordinator.verdict.markers import markers_between
from turning_git.coordinator.verdict.mixed_trees import changes_old_tests, with_tests_from
from turning_git.coordinator.verdict.rule_runs import Place, RuleRunner
from turning_git.coordinator.workspace.checks import SetupFailed
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.gates.comparison.compare import (
    RuleRun,
    compare,
    compare_quick_check,
    failed_in,
    flaky_in,
)
from turning_git.gates.comparison.proof import proving_tests
from turning_git.gates.results import RuleResult
from turning_git.gates.runner import runs_commands
from turning_git.record.definition import Definition
from turning_git.record.rules import Check, Fact, Judgement, Rule, tests_in
from turning_git.record.verdict import decide_with_own

_PASSES_ONLY_IN_WORKTREE = Fact(
    "a fresh checkout",
    "the same result as in the worktree",
    "it passes in the worktree but fails in a fresh checkout, so it depends on something that is "
    "not recorded, such as an ignored file; have `setup` make it, or name it in .worktreeinclude "
    "before you start a run",
)
_MAY_BE_FLAKY = "; or it is flaky, which `limits.reruns` would show"


class Acceptance:
    def __init__(
        self, workspace: Workspace, tree: str, files: str, definition: Definition | None = None
    ) -> None:
        """`files` is the tree that the workspace holds. `definition` is for an amendment."""
        self._definition = definition or workspace.state.definition
        self._workspace, self._state, self._tree = workspace, workspace.state, tree
        self._objects, self._base = workspace.journal.log.objects, workspace.state.started.tree
        self._runner = RuleRunner(workspace, files)
        self._recorded = self._runner.recorded
        self._final_place: Place = self._definition.judge
        # The user may have mended something outside the code since the last verdict.
        self._afresh = self._state.ending is not None and definition is None

    async def after_turn(self) -> Judgement:
        rules = self._definition.rules_after_turns
        await self._runner.run_once(rules, self._tree, "worktree")
        return await self._decided(rules, "worktree")

    async def for_verdict(self, own: Sequence[Check]) -> tuple[Judgement, list[str]]:
        """`own` are the mode's checks. Also returns the doubts that running the rules raised."""
        rules, place = self._definition.acceptance_rules, self._final_place
        try:
            await self._run_for_verdict(rules, place)
        except SetupFailed as error:
            fact = Fact("setup", "exit 0 in a fresh checkout", str(error))
            setup = Check("setup", (fact,), self._workspace.runner.setup)
            return decide_with_own((), (), [*own, setup]), []
        judgement = await self._decided(rules, place, own, is_final=True)
        if place == "worktree":
            doubts = list(self._workspace.runner.foreign_code(rules, self._workspace.worktree.path))
        else:
            doubts = [line for r in rules[:1] for line in self._runs(r, place)[-1].foreign]
        return judgement, doubts

    async def failing_old_tests(self, judgement: Judgement) -> list[str]:
        """The base's own copies of the tests that fail on this code, where the change's do not."""
        rules = self._rules_with_tests(self._definition.acceptance_rules)
        if not (rules and changes_old_tests(self._objects, self._base, self._tree)):
            return []
        tree = with_tests_from(self._objects, self._tree, self._base, tests_are_newer=False)
        results = await self._aside(rules, tree, "running the base's own tests on the final code")
        known = {*tests_in(judgement.checks, "still_failing"), *tests_in(judgement.checks, "flaky")}
        return sorted({name for result in results for name in failed_in(result)} - known)

    async def _run_for_verdict(self, rules: Sequence[Rule], place: Place) -> None:
        def is_settled(rule: Rule) -> bool:
            runs = self._runs(rule, place)
            return bool(runs) and (place == "worktree" or not self._compared(rule, place).fired)

        due = [rule for rule in rules if self._afresh or not is_settled(rule)]
        if due:
            self._note(
                "judging in " + ("a fresh checkout" if place == "checkout" else "the worktree")
            )
        await self._runner.run(due, self._tree, place)
        suspects = [r for r in due if place == "checkout" and self._may_be_a_flake(r)]
        for _ in range(self._definition.limits.reruns):
            if suspects := [rule for rule in suspects if self._compared(rule, place).fired]:
                self._note("running what failed again, to see whether it is flaky")
                await self._runner.run(suspects, self._tree, place)

    def _may_be_a_flake(self, rule: Rule) -> bool:
        *earlier, last = (*self._runs(rule, "worktree"), *self._runs(rule, "checkout"))
        failed_alike = any(failed_in(run.result) == failed_in(last.result) for run in earlier)
        return runs_commands([rule]) and not failed_alike

    async def _decided(
        self,
        rules: Sequence[Rule],
        place: Place,
        own: Sequence[Check] = (),
        *,
        is_final: bool = False,
    ) -> Judgement:
        own = [*own, *markers_between(self._objects, self._base, self._tree)]
        checks = [self._compared(rule, place) for rule in rules]
        if decide_with_own(self._definition.rules, checks, own).verdict != "FAIL":
            asked = [rule for rule in rules if rule.prove]
            # Unasked, proof is sought only if nothing else tells the change from the base.
            is_useful = (
                is_final and not tests_in(checks, "fixed") and self._state.mode.checks_every_change
            )
            proving = await self._proof(
                asked or (rules if is_useful else ()), place, asked=bool(asked)
            )
            checks = [self._compared(rule, place, proving.get(rule.name, ())) for rule in rules]
            if asked and not tests_in(checks, "proving"):
                own.append(Check("missing-proof", (self._why_no_proof(),)))
        return decide_with_own(self._definition.rules, checks, own)

    async def _proof(
        self, rules: Sequence[Rule], place: Place, *, asked: bool
    ) -> dict[str, set[str]]:
        rules, tree = self._rules_with_tests(rules, place), self._base_with_new_tests()
        if self._tree == self._base or (tree == self._base and not asked):
            return {}
        results = await self._aside(rules, tree, "running the change's tests on the base")
        return {
            rule.name: proving_tests(
                self._on_base(rule)[0].result, without, self._runs(rule, place)[-1].result
            )
            for rule, without in zip(rules, results, strict=False)
        }

    def _why_no_proof(self) -> Fact:
        if self._tree == self._base:
            actual = "no code has changed"
        elif self._base_with_new_tests() == self._base:
            actual = "the change has no test, and makes no failing test pass for certain"
        else:
            actual = "its tests were run on the base's code, and none of them failed there"
        return Fact("the change", "a test that fails without the change and passes with it", actual)

    async def _aside(self, rules: Sequence[Rule], tree: str, doing: str) -> list[RuleResult]:
        """Run rules on a tree that is not the code. There are no results if `setup` fails on it."""
        place = self._final_place
        if due := [r for r in rules if self._afresh or not self._recorded.of(r, tree, place)]:
            self._note(doing)
        try:
            await self._runner.run(due, tree, place)
        except SetupFailed as error:
            self._workspace.journal.reporter.warn(f"{doing}: {error}")
            return []
        return [self._recorded.of(rule, tree, place)[-1].result for rule in rules]

    def _compared(self, rule: Rule, place: Place, proving: Collection[str] = ()) -> Check:
        runs, on_base = self._runs(rule, place), self._on_base(rule)
        elsewhere = self._runs(rule, "worktree") if place == "checkout" else []
        if rule.when == "change":
            return compare_quick_check(rule, self._all_on_base(), runs[-1])
        unreliable = self._state.flaky | flaky_in(on_base)
        check = compare(rule, on_base[0].result if on_base else None, runs, elsewhere, unreliable)
        if check.tests:
            proof = sorted(set(proving) - unreliable - set(check.tests.flaky))
            check = replace(check, tests=replace(check.tests, proving=tuple(proof)))
        if (
            check.fired
            and elsewhere
            and not compare(rule, on_base[0].result if on_base else None, elsewhere).fired
        ):
            doubt = _MAY_BE_FLAKY if len(runs) == 1 else ""
            fact = replace(_PASSES_ONLY_IN_WORKTREE, actual=_PASSES_ONLY_IN_WORKTREE.actual + doubt)
            check = replace(check, facts=(fact, *check.facts))
        return check

    def _rules_with_tests(self, rules: Sequence[Rule], place: Place | None = None) -> list[Rule]:
        """A linter's findings stand in for tests only where there are none."""
        commands = [rule for rule in rules if rule.kind == "run" and self._on_base(rule)]
        runs = {rule.name: self._runs(rule, place or self._final_place) for rule in commands}
        return [r for r in commands if runs[r.name][-1].result.detail == "tests"] or commands

    def _base_with_new_tests(self) -> str:
        return with_tests_from(self._objects, self._base, self._tree, tests_are_newer=True)

    def _runs(self, rule: Rule, place: Place) -> list[RuleRun]:
        return self._recorded.of(rule, self._tree, place)

    def _on_base(self, rule: Rule) -> list[RuleRun]:
        return self._recorded.on_base(rule, self._base)

    def _all_on_base(self) -> list[RuleResult]:
        rules = self._definition.acceptance_rules
        return [run.result for rule in rules for run in self._on_base(rule)[:1]]

    def _note(self, text: str) -> None:
        self._workspace.journal.reporter.note(text)
