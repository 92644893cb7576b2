"""Reading turn.md, checking it, and running an attempt through it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from turning_git.coordinator.attempt import vocabulary
from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.results import StepResult
from turning_git.errors import TurningError, nearest
from turning_git.system.templates import TURN_TEMPLATE

_END = "end"
_MOST_VISITS = 200
_ITEM = re.compile(r"\s*[-*+]\s+(?:(do|then)|if\s+([^:]+?))\s*:\s*(.+)")


@dataclass
class _Rule:
    line: int
    steps: list[str] = field(default_factory=list)
    routes: list[tuple[str | None, str]] = field(default_factory=list)
    """A condition, or None for the last, and the rule to go to."""


class _Refused(TurningError):
    def __init__(self, line: int, cause: str, hint: str = "") -> None:
        hint += "`turning explain --shipped` prints the original"
        super().__init__(f"{TURN_TEMPLATE}, line {line}: {cause}", hint=hint)


async def run_attempt(attempt: Attempt) -> StepResult:
    rules = load(attempt.state.definition.templates[TURN_TEMPLATE])
    name, result = next(iter(rules)), None
    for _ in range(_MOST_VISITS):
        rule = rules[name]
        for step in rule.steps:
            result = await vocabulary.STEPS[step].run(attempt, result)
        name = next(
            to
            for test, to in rule.routes
            if not test or vocabulary.CONDITIONS[test](attempt, result)
        )
        if name == _END:
            return result
    raise _Refused(rule.line, "an attempt keeps going round in a circle")


@lru_cache(maxsize=4)
def load(text: str) -> dict[str, _Rule]:
    rules = _parse(text)
    for name, rule in rules.items():
        if not rule.routes or rule.routes[-1][0] is not None:
            raise _Refused(rule.line, f"{name!r} must end with a `then:` line")
        for _, target in rule.routes:
            if target != _END and target not in rules:
                raise _Refused(rule.line, f"there is no rule {target!r}", nearest(target, rules))
    forks = [
        r
        for r in rules.values()
        if any(test in vocabulary.DRIVER_CONDITIONS for test, _ in r.routes)
    ]
    if len(forks) != 1:
        cause = f"exactly one rule must ask which the driver is, but {len(forks)} do"
        raise _Refused(forks[1].line if forks else 1, cause)
    for driver in vocabulary.DRIVER_CONDITIONS.values():
        _check_routes(rules, driver)
    return rules


def _parse(text: str) -> dict[str, _Rule]:
    rules: dict[str, _Rule] = {}
    rule = None
    for number, typed in enumerate(text.split("\n"), 1):
        line = " ".join(typed.replace("`", "").lower().split())
        if line.startswith("## "):
            if line[3:] in (*rules, _END):
                raise _Refused(number, f"the name {line[3:]!r} is taken")
            rule = rules[line[3:]] = _Rule(number)
        elif rule and re.match(r"[-*+] ", line):
            _add_item(rule, line, number)
    return rules


def _add_item(rule: _Rule, line: str, number: int) -> None:
    item = _ITEM.fullmatch(line)
    if item is None:
        raise _Refused(number, "a line must be `do: STEP`, `if CONDITION: RULE` or `then: RULE`")
    word, condition, value = item.groups()
    if rule.routes and (word == "do" or rule.routes[-1][0] is None):
        raise _Refused(number, "steps come first, then conditions, and `then:` last")
    if word == "do" and value not in vocabulary.STEPS:
        raise _Refused(number, f"there is no step {value!r}", nearest(value, vocabulary.STEPS))
    if condition and condition not in vocabulary.CONDITIONS:
        raise _Refused(
            number,
            f"there is no condition {condition!r}",
            nearest(condition, vocabulary.CONDITIONS),
        )
    if word == "do":
        rule.steps.append(value)
    else:
        rule.routes.append((condition, value))


def _check_routes(rules: dict[str, _Rule], driver: str) -> None:
    """Walk every route that this driver could take, following the attempt's stage."""
    pending, seen = [(next(iter(rules)), vocabulary.START)], set()
    while pending:
        name, stage = place = pending.pop()
        if place in seen:
            continue
        seen.add(place)
        rule = rules[name]
        for step in rule.steps:
            stage = _take_step(rule, step, stage, driver)
        for target, reached in _exits(rule, stage, driver):
            if target != _END:
                pending.append((target, reached))
            elif reached not in vocabulary.FINISHED:
                raise _Refused(rule.line, f"an attempt could end when it is only {reached}")


def _take_step(rule: _Rule, step: str, stage: str, driver: str) -> str:
    if stage not in vocabulary.STEPS[step].after:
        if "judged" in vocabulary.STEPS[step].after:
            raise _Refused(rule.line, f"a route reaches {step!r} without going through the judge")
        raise _Refused(rule.line, f"a route reaches {step!r} when the attempt is {stage}")
    if driver == "next" and step not in vocabulary.READ_ONLY_STEPS:
        raise _Refused(rule.line, f"`next` must change nothing, yet it could reach {step!r}")
    if driver != "next" and vocabulary.STEPS[step].leads_to == "shown":
        raise _Refused(rule.line, f"only `next` may reach {step!r}")
    return vocabulary.STEPS[step].leads_to


def _exits(rule: _Rule, stage: str, driver: str) -> Iterator[tuple[str, str]]:
    for test, target in rule.routes:
        if test is None or vocabulary.DRIVER_CONDITIONS.get(test) == driver:
            yield target, stage
            return
        if test == vocabulary.NO_RESULT and stage in ("collected", "judged"):
            yield target, "without a result"
        elif test not in vocabulary.DRIVER_CONDITIONS:
            yield target, stage
