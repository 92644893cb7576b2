"""One list of tests, from the journals and from any JUnit report."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from turning_git.gates.output.failures import failure_of
from turning_git.gates.output.junit import Case
from turning_git.gates.output.locations import Location, Locations
from turning_git.gates.runners.journal import Invocation, Test
from turning_git.record.rules import Fact, Outcome


@dataclass(frozen=True)
class NamedTest:
    name: str
    outcome: Outcome
    fact: Fact | None = None
    frames: list[Location] = field(default_factory=list)
    inherited: bool = False


def named_tests(
    invocations: Sequence[Invocation],
    cases: Sequence[Case],
    locations: Locations,
    scrub: Callable[[str], str],
) -> list[NamedTest]:
    heard = [_heard(test, locations, scrub) for each in invocations for test in each.tests]
    return heard + [_reported(case, locations, scrub) for case in _not_among(heard, cases, scrub)]


def _heard(test: Test, locations: Locations, scrub: Callable[[str], str]) -> NamedTest:
    path = (locations.relative(test.file) or test.file) if test.file else ""
    name = scrub(path + test.name)
    if test.outcome == "passed" or test.outcome == "skipped":
        return NamedTest(name, test.outcome)
    message = "a test inside it failed" if test.inherited else test.message
    fact, frames = failure_of(
        name,
        locations,
        trace=test.trace,
        message="it started and did not finish" if test.outcome == "running" else message,
        summary=test.summary,
        output=test.output,
        file=test.file,
        folder=test.folder,
    )
    return NamedTest(name, "failed", fact, frames, test.inherited)


def _reported(case: Case, locations: Locations, scrub: Callable[[str], str]) -> NamedTest:
    name = scrub(".".join(filter(None, [case.group, case.name])))
    if case.outcome != "failed":
        return NamedTest(name, case.outcome)
    # A message is often only the first line of the text, which has the diff.
    text = re.split(r"\n\s+(?:at|❯) ", case.trace)[0].strip()
    summary = text if case.summary in text else "\n".join(filter(None, [case.summary, text]))
    fact, frames = failure_of(
        name, locations, trace=case.trace, summary=summary, output=case.output, file=case.file
    )
    return NamedTest(name, "failed", fact, frames)


def _not_among(
    heard: Sequence[NamedTest], cases: Sequence[Case], scrub: Callable[[str], str]
) -> Iterator[Case]:
    """A report may repeat what was heard, under names that end alike, or come of another runner."""
    endings: set[tuple[tuple[str, ...], bool]] = set()
    for test in heard if cases else ():
        words = _words(test.name.removesuffix(".py"))
        endings.update((words[start:], test.outcome == "failed") for start in range(len(words)))
    return (
        case
        for case in cases
        if (_words(scrub(case.name)), case.outcome == "failed") not in endings
    )


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", name))
