"""Which tests fail without a change and pass with it."""

from turning_git.gates.comparison.compare import failed_in
from turning_git.gates.results import RuleResult


def proving_tests(base: RuleResult, without: RuleResult, now: RuleResult) -> set[str]:
    """`without` is the base's code under the change's tests."""
    passed = {name for name, outcome in now.tests.items() if outcome == "passed"}
    if now.detail != "tests":
        return failed_in(without) - failed_in(now) if now.complete else set()
    # A test of a function that is not there yet cannot even be loaded.
    unrun = {name for name in passed - without.tests.keys() if base.tests.get(name) != "passed"}
    unloaded = tuple(name for name in without.not_tests if name not in now.tests)
    in_those = {name for name in unrun if name.startswith(unloaded)}
    is_named = any(name.startswith(unloaded) for name in now.tests)
    return (passed & failed_in(without)) | (in_those if is_named or not unloaded else unrun)
