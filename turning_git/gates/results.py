"""What comes of running one rule, test by test."""

import re
from collections.abc import Callable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from turning_git.gates.facts import shortened, storable
from turning_git.record.rules import Check, Detail, Fact, Outcome

_MOST_FAULTS = 3000
_POSITION = re.compile(
    r"(?<=[A-Za-z_])(?::\d+)+$"
    r"|(?:(?<=\.\w)|(?<=\.\w\w)|(?<=\.\w{3})|(?<=\.\w{4}))(?:(?::\d+)+|\(\d+, ?\d+\))"
    r"|(?i:(?<=\bline)|(?<=\blines)|(?<=\bcolumn)|(?<=\bcol)|(?<=\brow))[ :=]+\d+(?:[-:]\d+)*"
    r"|(?<=\bat) \d+:\d+| \(\d+:\d+\)"
)


class RuleResult(Struct, frozen=True):
    check: Check
    """It has facts exactly when the rule fires."""
    detail: Detail
    """How fine the results are."""
    tests: Mapping[str, Outcome]
    """By names that are the same on every run, checkout and machine."""
    faults: Mapping[str, Fact]
    """A fact for each failed name, up to some thousands."""
    complete: bool = True
    """False if something that the command should have looked at was, or may have been, left out."""
    output: str = ""
    cannot_start: str | None = None
    """Why this looks like a broken environment, and not like failing tests."""
    not_tests: tuple[str, ...] = ()
    """The names that are no tests, such as findings. If one goes away, it is fixed."""
    unexplained: tuple[str, ...] = ()
    """The failed names that stand for the command itself. Such a name can hide any fault, so
    its failing on two trees does not show that they fail alike."""
    digest: str = ""
    """Of all that a failed command with no tests printed, less its times and paths."""
    sandbox_hint: str = ""
    """Why the sandbox may be what made the rule fire."""

    @property
    def sandbox_facts(self) -> tuple[Fact, ...]:
        fact = Fact("the sandbox", "to allow what the command needs", self.sandbox_hint)
        return (fact,) if self.sandbox_hint else ()


class Entries:
    """Gathers a rule's results, and numbers a name that comes again."""

    def __init__(self, scrub: Callable[[str], str] = str) -> None:
        self.tests: dict[str, Outcome] = {}
        self.faults: dict[str, Fact] = {}
        self._scrub = scrub
        self._repeats: dict[str, int] = {}

    def add(self, name: str, outcome: Outcome, fact: Fact | None = None) -> str:
        """Returns the name that it was given."""
        unique = name = storable(name)
        while unique in self.tests:
            self._repeats[name] = self._repeats.get(name, 1) + 1
            unique = f"{name} #{self._repeats[name]}"
        self.tests[unique] = outcome
        if fact and len(self.faults) < _MOST_FAULTS:
            self.faults[unique] = self.presentable(replace(fact, test=unique))
        return unique

    def presentable(self, fact: Fact) -> Fact:
        where, expected, actual, output = map(
            self._scrub, (fact.where, fact.expected, fact.actual, fact.output)
        )
        if fact.test and fact.expected.startswith(fact.test):
            expected = fact.expected  # the name is already scrubbed, more gently
        return shortened(Fact(where, expected, actual, test=fact.test, output=output.strip()))


def with_sandbox_hint(result: RuleResult, hint: str) -> RuleResult:
    if not (hint and result.check.fired):
        return result
    result = replace(result, sandbox_hint=hint)
    facts = (*result.check.facts, *result.sandbox_facts)
    return replace(result, check=replace(result.check, facts=facts))


def finding_name(*parts: str) -> str:
    """Has no line or column, so that a finding which has only moved keeps its name."""
    return ": ".join(" ".join(_POSITION.sub("", part).split()) for part in parts if part)


def result_of(check: Check) -> RuleResult:
    """For a kind of rule that gives only facts."""
    entries = Entries()
    facts, unexplained = [], []
    for fact in check.facts:
        name = entries.add(finding_name(fact.where, fact.expected, fact.actual), "failed", fact)
        facts.append(replace(fact, test=name))
        if (fact.where, fact.expected) == ("elsewhere", "no other faults"):
            unexplained.append(name)
    return RuleResult(
        replace(check, facts=tuple(facts)),
        "findings",
        entries.tests,
        entries.faults,
        complete=not unexplained,
        not_tests=tuple(entries.tests),
        unexplained=tuple(unexplained),
    )
