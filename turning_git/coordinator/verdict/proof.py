"""Running the change's tests on the base, and the base's tests on the change."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace

from turning_git.coordinator.verdict.judged_tree import JudgedTree
from turning_git.coordinator.verdict.rule_runs import Place
from turning_git.gates.comparison.compare import failed_in
from turning_git.gates.comparison.proof import (
    proving_tests,
    skipped_beside_proof,
    tests_of_new_modules,
)
from turning_git.gates.guards.test_files import belongs_to_tests, with_rust_tests
from turning_git.record.rules import Check, Fact, Rule, tests_in
from turning_git.store.objects.database import Objects
from turning_git.store.objects.trees import FILE, Entry, Tree, differences


async def with_proof(
    code: JudgedTree, rules: Sequence[Rule], checks: Sequence[Check], place: Place
) -> list[Check]:
    """The checks, with the proving tests of these rules filled in."""
    rules, results = _those_with_tests(code, rules, place), {}
    tree = _base_with_new_tests(code)
    # With no new test, the base is run again only to confirm a failure that must serve as proof.
    if code.tree != code.base and (tree != code.base or any(rule.prove for rule in rules)):
        results = await code.results_on(tree, rules, "running the change's tests on the base")
    proved, modules = {}, _new_rust_modules(code)
    for rule in (rule for rule in rules if rule.name in results):
        check, base = code.check(rule, place), code.base_result(rule)
        assert check.tests and base
        without, now = results[rule.name], code.runs(rule, place)[-1].result
        names = proving_tests(base, without, now) | tests_of_new_modules(modules, base, now)
        names -= code.unreliable(rule) | set(check.tests.flaky)
        skipped = skipped_beside_proof(base, without, now) if names and rule.prove else set()
        tests = replace(
            check.tests, proving=tuple(sorted(names)), skipped_beside_proof=tuple(sorted(skipped))
        )
        proved[rule.name] = replace(check, tests=tests)
    return [proved.get(check.rule, check) for check in checks]


def missing_proof(code: JudgedTree) -> Check:
    if code.tree == code.base:
        actual = "no code has changed"
    elif _base_with_new_tests(code) == code.base:
        actual = "the change adds no test to a test file, and no failing test was seen to pass"
    else:
        actual = "its tests were run on the base's code, and none of them failed there"
    expected = "a test that fails without the change and passes with it"
    return Check("missing-proof", (Fact("the change", expected, actual),))


async def failing_old_tests(code: JudgedTree, checks: Sequence[Check]) -> list[str]:
    """The base's own copies of the tests that fail on this code, although the change's pass."""
    rules = _those_with_tests(code, code.definition.acceptance_rules, code.definition.judge)
    edits = differences(code.objects, code.base, _base_with_new_tests(code))
    if not (rules and any(edit.old for edit in edits)):
        return []
    tree = _with_tests_from(code.objects, code.tree, code.base, tests_are_newer=False)
    results = await code.results_on(tree, rules, "running the base's own tests on the final code")
    failing = {name for result in results.values() for name in failed_in(result)}
    return sorted(failing - {*tests_in(checks, "still_failing"), *tests_in(checks, "flaky")})


async def passes_new_tests_of(code: JudgedTree, other: JudgedTree) -> tuple[int, int]:
    """How many of the tests that another change added pass on this code, and how many there are."""
    place = other.definition.judge
    ran = [rule for rule in other.definition.acceptance_rules if other.runs(rule, place)]
    if _base_with_new_tests(other) == other.base:
        return 0, 0
    new = {rule.name: _new_tests(other, rule) for rule in _those_with_tests(other, ran, place)}
    rules = [rule for rule in ran if new.get(rule.name) != set() and rule.name in new]
    tree = _with_tests_from(code.objects, code.tree, other.tree, tests_are_newer=True)
    results = await code.results_on(tree, rules, "running one candidate's tests on another")
    passed = total = 0
    for rule in rules:
        result, names = results.get(rule.name), new[rule.name]
        total += len(names) if names else 1
        if result and names:
            passed += sum(result.tests.get(name) == "passed" for name in names)
        elif result:
            passed += not result.check.fired
    return passed, total


def _new_tests(code: JudgedTree, rule: Rule) -> set[str] | None:
    """None if the rule names no tests, so that its whole command counts as one."""
    base, now = code.base_result(rule), code.runs(rule, code.definition.judge)[-1].result
    if now.detail != "tests":
        return None
    ran = {name for name, outcome in now.tests.items() if outcome != "skipped"}
    return ran - {*now.not_tests, *now.unexplained, *(base.tests if base else ())}


def _those_with_tests(code: JudgedTree, rules: Sequence[Rule], place: Place) -> list[Rule]:
    """A linter's findings stand in for tests only where there are none."""
    commands = [rule for rule in rules if rule.kind == "run" and code.base_result(rule)]
    return [r for r in commands if code.runs(r, place)[-1].result.detail == "tests"] or commands


def _new_rust_modules(code: JudgedTree) -> set[str]:
    changes = list(differences(code.objects, code.base, code.tree))
    added = (PurePosixPath(path) for path, old, _ in changes if not old and path.endswith(".rs"))
    moved = {PurePosixPath(path).stem for path, _, new in changes if not new}
    files = (path for path in added if not belongs_to_tests(str(path), is_new=False))
    return {path.parent.name if path.stem == "mod" else path.stem for path in files} - moved


def _base_with_new_tests(code: JudgedTree) -> str:
    return _with_tests_from(code.objects, code.base, code.tree, tests_are_newer=True)


def _with_tests_from(objects: Objects, code: str, tests: str, *, tests_are_newer: bool) -> str:
    """The tree `code`, with the tests and test data of the tree `tests`."""
    mixed, changes = Tree(objects, code), []
    for change in differences(objects, code, tests):
        path, ours, theirs = change
        # Going back, a new file may be the change itself, and does no harm if it is a test's data.
        is_new = tests_are_newer and not ours and theirs is not None and theirs.mode == FILE
        if belongs_to_tests(path, is_new=is_new):
            changes.append(change)
        elif ours and theirs and path.endswith(".rs"):
            data = with_rust_tests(objects.read(ours.oid), objects.read(theirs.oid))
            changes.append(change._replace(new=Entry(ours.mode, objects.add("blob", data))))
    mixed.apply(changes)
    return mixed.write()
