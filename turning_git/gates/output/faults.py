"""Collecting faults from output of any length in a fixed amount of memory."""

from bisect import insort
from collections.abc import Sequence

from turning_git.gates.facts import MOST_FACTS
from turning_git.gates.output.locations import Location
from turning_git.record.rules import Fact


class FaultList:
    """Given `own_file`, keeps only the faults that involve that file."""

    def __init__(self, own_file: str | None) -> None:
        self.seen = 0
        self.any_in_a_file = False
        self.unlisted = 0
        self._own_file = own_file
        self._kept: list[tuple[Location, str, str, str, str, str]] = []

    def add(self, fact: Fact, locations: Sequence[Location], *, in_order: bool = False) -> None:
        """`locations` ends with the fault's own.

        Faults are sorted by place, since parallel tools report in any order, unless `in_order`.
        """
        self.seen += 1
        self.any_in_a_file |= bool(locations)
        if self._own_file and all(location.path != self._own_file for location in locations):
            return
        rank = Location("", self.seen) if in_order else locations[-1] if locations else Location("")
        insort(self._kept, (rank, fact.where, fact.expected, fact.actual, fact.test, fact.output))
        if len(self._kept) > MOST_FACTS:
            self._kept.pop()
            self.unlisted += 1

    def facts(self) -> list[Fact]:
        return list(dict.fromkeys(Fact(*k[1:4], test=k[4], output=k[5]) for k in self._kept))
