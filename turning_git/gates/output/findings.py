"""Gathering every finding of a linter, where a rule's facts are only the first few."""

from dataclasses import dataclass

from turning_git.gates.output.locations import Location
from turning_git.record.rules import Fact

_MOST = 100_000


@dataclass(frozen=True)
class Finding:
    fact: Fact
    location: Location | None
    stated: bool = False
    """The command gave it as a line of JSON."""
    doubtful: bool = False
    """A test runner prints lines like it too."""


class Findings:
    def __init__(self) -> None:
        self.all: list[Finding] = []
        self.overflowed = False
        self.content: set[str] = set()
        """The linters that said that all is well."""

    def add(self, finding: Finding) -> None:
        if len(self.all) < _MOST:
            self.all.append(finding)
        else:
            self.overflowed = True
