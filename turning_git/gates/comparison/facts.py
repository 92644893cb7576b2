"""Choosing a rule's facts: new faults before old ones, and those that are alike as one."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Literal

from msgspec.structs import replace

from turning_git.gates.facts import MOST_FACTS
from turning_git.gates.results import RuleResult
from turning_git.record.rules import Fact

Since = Literal["change", "base"] | None

_VALUES = re.compile(r"""'[^'\n]*'|"[^"\n]*"|-?\d[\d.]*""")
_FEWEST_ALIKE = 3
_MOST_NAMED = 10


def facts_for(
    result: RuleResult, names: Mapping[Since, Collection[str]], log: str
) -> tuple[Fact, ...]:
    facts = [
        replace(fact, since=since, log=log)
        for since, group in names.items()
        for fact in _counted(_facts(result, group))
    ] or list(result.check.facts)
    if more := sum(1 + fact.repeats for fact in facts[MOST_FACTS:]):
        facts[MOST_FACTS:] = [Fact("elsewhere", "no other faults", f"{more} more not shown")]
    return (*facts, *(fact for fact in result.sandbox_facts if fact not in facts))


def _facts(result: RuleResult, names: Collection[str]) -> list[Fact]:
    """In the rule's own order as far as that goes, since parallel runners report in any."""
    ranks = {fact.test: rank for rank, fact in enumerate(result.check.facts)}
    not_tests, facts = set(result.not_tests), []
    for name in sorted(names, key=lambda name: (ranks.get(name, len(ranks)), name)):
        outcome = result.tests.get(name, "it is missing, or was never reached")
        fact = result.faults.get(name) or Fact(name, "to run and pass", outcome)
        is_test = result.detail == "tests" and name not in not_tests
        facts.append(replace(fact, test=name if is_test else ""))
    return facts


def _counted(facts: list[Fact]) -> Iterator[Fact]:
    groups: dict[tuple[str, str], list[Fact]] = {}
    words = Counter(fact.actual for fact in facts)
    for fact in facts:
        # Tests are alike if they fail in the same words, or at one line with other values.
        same_words = ("" if fact.test else fact.expected, fact.actual)
        same_line = (fact.where, _VALUES.sub("#", fact.actual)) if fact.test else same_words
        groups.setdefault(
            same_words if words[fact.actual] >= _FEWEST_ALIKE else same_line, []
        ).append(fact)
    for first, *others in groups.values():
        if len(others) + 1 < _FEWEST_ALIKE:
            yield from (first, *others)
        else:
            similar = tuple(fact.test or fact.where for fact in others[:_MOST_NAMED])
            yield replace(first, similar=similar, repeats=len(others))
