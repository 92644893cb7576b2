"""Which tests fail without a change and pass with it."""

from collections.abc import Collection

from turning_git.gates.comparison.compare import failed_in, groups_of
from turning_git.gates.results import RuleResult


def proving_tests(base: RuleResult, without: RuleResult, now: RuleResult) -> set[str]:
    """`without` is the base's code under the change's tests."""
    if now.detail != "tests":
        return failed_in(without) - failed_in(now) if now.complete else set()
    passed = {name for name, outcome in now.tests.items() if outcome == "passed"}
    # A test of a function that is not there yet cannot even be loaded.
    unrun = {name for name in passed - without.tests.keys() if base.tests.get(name) != "passed"}
    failures = failed_in(without) - now.tests.keys()
    if unloaded := failures & groups_of(now.tests):
        unrun = {name for name in unrun if unloaded & groups_of([name])}
    return (passed & failed_in(without)) | (unrun if failures else set())


def skipped_beside_proof(base: RuleResult, without: RuleResult, now: RuleResult) -> set[str]:
    """Where only a failure to load is the proof, the new tests that did not run.

    One of them may be the only test of the change, and the rest may pass without it.
    """
    if any(now.tests.get(name) == "passed" for name in failed_in(without)):
        return set()
    known = base.tests.keys() | without.tests.keys()
    return {name for name in now.tests.keys() - known if now.tests[name] == "skipped"}


def tests_of_new_modules(modules: Collection[str], base: RuleResult, now: RuleResult) -> set[str]:
    """Rust keeps a module's tests in its own file, so those of a new one cannot run on the base."""
    new = (name for name in now.tests.keys() - base.tests.keys() if now.tests[name] == "passed")
    return {name for name in new if set(name.rpartition(" > ")[2].split("::")[:-1]) & set(modules)}
