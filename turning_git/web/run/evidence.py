"""What the checks found on a run's code, rule by rule and test by test."""

from typing import Any

from turning_git.record.rules import Check, Fact, TestGroup
from turning_git.record.state import State
from turning_git.views.feedback import tally, users_checks
from turning_git.views.labels import built_in_failure
from turning_git.views.text import excerpt, one_line, plain

_MOST_TESTS = 200
_MOST_FAULTS = 20
_LONGEST = 1000
_WORST_FIRST: tuple[TestGroup, ...] = (
    "broken",
    "still_failing",
    "gone",
    "flaky",
    "fixed",
    "proving",
)


def evidence(state: State) -> dict[str, Any]:
    checks, tree = state.acceptance.checks, state.accepted_code
    if state.ending:
        checks, tree = state.ending.checks, state.ending.tree
    if state.mode.has_items:  # its items speak for themselves
        accepting = {rule.name for rule in state.definition.acceptance_rules}
        checks = tuple(check for check in checks if check.rule in accepting)
    on_base = {check.rule: not check.fired for check in state.base_checks.checks}
    # One of turning's own rules is news only if it fails.
    checks = tuple(check for check in checks if check.fired or not built_in_failure(check.rule))
    return {
        "tally": tally(own) if (own := users_checks(checks)) else "",
        "checks": [_check(check) | {"passed_on_base": on_base.get(check.rule)} for check in checks],
        "is_current": tree == state.code,
    }


def _check(check: Check) -> dict[str, Any]:
    groups: dict[str, list[TestGroup]] = {}
    if check.command and check.tests and check.tests.detail != "command":
        for group in _WORST_FIRST:
            for name in getattr(check.tests, group):
                groups.setdefault(name, []).append(group)
    faults = {fact.test: _fault(fact, check) for fact in reversed(check.facts)}
    others = [fact for fact in check.facts if fact.test not in groups]
    return {
        "rule": one_line(check.rule, _LONGEST),
        "command": check.command and one_line(check.command, _LONGEST),
        "failure": built_in_failure(check.rule),
        "passes": not check.fired,
        "has_old_failures": bool(check.tests and check.tests.still_failing),
        "tests": [
            {"name": one_line(name, _LONGEST), "groups": groups[name], "fault": faults.get(name)}
            for name in list(groups)[:_MOST_TESTS]
        ],
        "more_tests": max(len(groups) - _MOST_TESTS, 0),
        "faults": [_fault(fact, check) for fact in others[:_MOST_FAULTS]],
        "more_faults": max(len(others) - _MOST_FAULTS, 0),
    }


def _fault(fact: Fact, check: Check) -> dict[str, str]:
    where = "" if fact.where == check.command else fact.where  # which is its heading already
    parts = {
        "where": where,
        "expected": fact.expected,
        "actual": fact.actual,
        "output": fact.output,
    }
    return {name: plain(excerpt(text, _LONGEST)) for name, text in parts.items()}
