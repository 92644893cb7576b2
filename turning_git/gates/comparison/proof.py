"""Which tests fail without a change and pass with it."""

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
