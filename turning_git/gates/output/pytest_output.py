"""Reading the failures out of pytest's terminal output."""

import re

from turning_git.gates.output.faults import FaultList
from turning_git.gates.output.locations import Locations
from turning_git.gates.output.tracebacks import Traceback
from turning_git.record.rules import Fact

_SECTION = re.compile(
    r"=+ (FAILURES|ERRORS|X?PASSES|XFAILURES|warnings summary|short test)\b.* =+$"
)
_LAST_LINE = re.compile(r"(?:=+ )?(?:\d+ \w+(?:, )?|no tests ran)+ in \d[\d.]*s\b")
_TEST = re.compile(r"_+ (?:ERROR (?:collecting|at \w+ of) )?(?!_ )(.+?) _+$")
_CONFTEST = re.compile(r"ImportError while loading (conftest) ")
_CAPTURED = re.compile(r"-+ (?:Captured|generated xml|coverage)")
_SUMMARY = re.compile(r"(?:FAILED|ERROR) ([^:]+?)(?:::(.+?))?(?: - (.*))?$")


class PytestOutput:
    def __init__(self, locations: Locations, faults: FaultList) -> None:
        self._locations = locations
        self._faults = faults
        self._section = ""
        self._failure: Traceback | None = None
        self._saw_tracebacks = False

    def takes(self, line: str) -> bool:
        """Whether the line is pytest's. Warnings and captured output are, and name no fault."""
        if section := _SECTION.match(line):
            self.close()
            self._section = section[1]
        elif conftest := _CONFTEST.match(line):
            self._section = "ERRORS"
            self._open(conftest[1])
        elif self._section and _LAST_LINE.match(line):
            self.close()
            self._section, self._saw_tracebacks = "", False
        elif self._section in ("FAILURES", "ERRORS"):
            self._read_failures(line)
        elif self._section == "short test" and not self._saw_tracebacks:
            self._read_summary(line)
        else:
            return bool(self._section)
        return True

    def close(self) -> None:
        if self._failure:
            self._faults.add(self._failure.fact(), list(self._failure.frames))
        self._failure = None

    def _open(self, test: str) -> None:
        self.close()
        self._failure = Traceback(test, self._locations)
        self._saw_tracebacks = True

    def _read_failures(self, line: str) -> None:
        if test := _TEST.match(line):
            self._open(test[1])
        elif _CAPTURED.match(line):
            self.close()
        elif self._failure:
            self._failure.feed(line)

    def _read_summary(self, line: str) -> None:
        if (failed := _SUMMARY.match(line)) and (location := self._locations.find(failed[1])):
            fact = Fact(str(location), f"{failed[2] or location} to pass", failed[3] or "failed")
            self._faults.add(fact, [location])
