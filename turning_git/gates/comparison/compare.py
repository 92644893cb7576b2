"""What a change has fixed and broken, and whether a rule therefore fires."""

import re
from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from turning_git.gates.comparison.facts import facts_for
from turning_git.gates.results import RuleResult
from turning_git.record.rules import Check, Comparison, Rule


class RuleRun(Struct, frozen=True):
    """One run of a rule, as the record keeps it."""

    result: RuleResult
    log: str = ""
    """The file that has its output."""
    foreign: tuple[str, ...] = ()
    """Sentences on code that was tested in place of the checkout's."""


def failed_in(result: RuleResult) -> set[str]:
    return {name for name, outcome in result.tests.items() if outcome == "failed"}


def flaky_in(runs: Sequence[RuleRun], elsewhere: Sequence[RuleRun] = ()) -> set[str]:
    """The tests that both failed and passed on one tree.

    A pass `elsewhere` does not count: failing only in a fresh checkout is a fault of its own.
    """
    flaky: set[str] = set()
    for one in (run.result for run in (*runs, *elsewhere) if not run.result.cannot_start):
        for other in (run.result for run in runs):
            flaky |= failed_in(one) & _cleared(one, other)
    return flaky


def compare(
    rule: Rule,
    base: RuleResult | None,
    runs: Sequence[RuleRun],
    elsewhere: Sequence[RuleRun] = (),
    unreliable: Collection[str] = (),
) -> Check:
    """`runs` are all on one tree, and the last counts. What is `unreliable` is never fixed."""
    now, log = runs[-1].result, runs[-1].log
    flaky = flaky_in(runs, elsewhere)
    failed = failed_in(now) - flaky
    fires = now.check.fired and bool(failed or not flaky)
    if base is None:
        return replace(now.check, facts=facts_for(now, {None: failed}, log) if fires else ())
    old, gone = failed_in(base), _gone(base, runs)
    lost = gone - old
    fixed = old & _cleared(base, now)
    flaky |= fixed & set(unreliable)
    if rule.tolerate_base:
        fires = bool(failed - old or lost)
    still = set() if rule.tolerate_base else failed & old
    facts = facts_for(now, {"change": (failed - old) | lost, "base": still}, log) if fires else ()
    tests = Comparison(
        detail=base.detail if now.detail == "command" else now.detail,
        fixed=tuple(sorted(fixed - flaky)),
        broken=tuple(sorted((failed - old) | lost)),
        still_failing=tuple(sorted(failed & old)),
        flaky=tuple(sorted(flaky)),
        gone=tuple(sorted(gone)),
        may_hide_failures=not now.complete or _is_unexplained(base, now, failed),
    )
    return replace(now.check, facts=facts, tests=tests)


def compare_quick_check(rule: Rule, on_base: Sequence[RuleResult], run: RuleRun) -> Check:
    """It has no run on the base, so it goes by what the full checks found of the same tests.

    What is no test, such as a finding, is of unknown age. Where old failures may stay, it gets the
    benefit of the doubt until the full checks run.
    """
    now = run.result
    tests = {name: o for base in on_base for name, o in base.tests.items() if name in now.tests}
    if rule.tolerate_base:
        tests = {name: now.tests[name] for name in now.not_tests} | tests
    return compare(rule, replace(now, tests=tests, faults={}), [run])


def groups_of(names: Iterable[str]) -> set[str]:
    """The files, packages and classes that these tests are in."""
    return {name[: end.start()] for name in names for end in re.finditer(r"::|[./]| > ", name)}


def _ran_in(result: RuleResult) -> set[str]:
    return {name for name, outcome in result.tests.items() if outcome != "skipped"}


def _cleared(earlier: RuleResult, later: RuleResult) -> set[str]:
    """A test must pass. A finding need only go away, and a file that did not load must run."""
    passed = {name for name, outcome in later.tests.items() if outcome == "passed"}
    absent = failed_in(earlier) - later.tests.keys()
    loaded = absent and absent & groups_of(_ran_in(later))
    return passed | loaded | (absent & set(earlier.not_tests) if later.complete else set())


def _gone(base: RuleResult, runs: Sequence[RuleRun]) -> set[str]:
    gone = _ran_in(base) - set(base.not_tests)
    for result in (run.result for run in runs):
        gone -= _ran_in(result) | _cleared(base, result)
    return gone


def _is_unexplained(base: RuleResult, now: RuleResult, failed: set[str]) -> bool:
    """Whether a failure names no test. A command that has none can only fail in the same words."""
    vague = failed & set(now.unexplained)
    is_as_before = (base.digest, base.check.exit_code) == (now.digest, now.check.exit_code)
    return bool(vague) and not (now.digest and is_as_before)
