"""Reading one stream of a command, a line at a time, as it arrives."""

import json
import re

from turning_git.gates.output.faults import FaultList
from turning_git.gates.output.findings import Finding, Findings
from turning_git.gates.output.javascript import JavaScriptErrors
from turning_git.gates.output.linters import linter_content_in
from turning_git.gates.output.locations import Locations
from turning_git.gates.output.pytest_output import PytestOutput
from turning_git.gates.output.scrub import without_colour
from turning_git.gates.output.tracebacks import FRAME, Traceback
from turning_git.record.rules import Fact

_LONGEST_LINE = 2000
# a.py:1: text    a.py:1:2: text    a.ts:1:2 - text    a.ts(1,2): text
_ON_ONE_LINE = re.compile(r"([^:]+):(\d+)(?::\d+)*+(?::| -| ) *(\S.*)")
_IN_BRACKETS = re.compile(r"([^:]+)\((\d+),\d+\): *(\S.*)")
# ruff and rustc put the place under the message, eslint puts the file above.
_ARROW = re.compile(r" *--> ([^:]+):(\d+)")
_UNDER_A_FILE = re.compile(r" +(\d+):\d+ +(error .*)")
_NO_FAULT = re.compile(r"note:|\w+Warning:")
_UNITTEST = re.compile(r"(?:FAIL|ERROR): (\w+) \(")
_OTHER_FAILURE = re.compile(
    r"(Jest: .*[Cc]overage|ERROR: Coverage for |FAIL Required test coverage"
    r"|(?:\S+ )?Error: .* coverage does not meet)|.*Jest: Got error running globalTeardown"
)
_GAVE_UP = re.compile(
    r"errors prevented further checking|INTERNAL ?ERROR"  # mypy
    r"|\[syntax\]$"
    r"|^!+ (?:Interrupted|stopping after)|^ImportError while loading conftest"  # pytest
    # tsc checks no types while any file, or its configuration, does not parse.
    r"|error TS(?:100\d|101[0-2]|11[0-3]\d|116[01]|138[12]|143[4-9]|17008|5\d{3}):"
)


class LineReader:
    """Tracebacks and failed tests go to `raised`, and what a linter might say to `findings`."""

    def __init__(self, locations: Locations, findings: Findings, raised: FaultList) -> None:
        self.gave_up = False
        """A tool said so, and its silence about a file means nothing."""
        self.crashed = False
        """There is a traceback that belongs to no test, as far as the output shows."""
        self.other_failure = ""
        """What failed a test runner, apart from its tests."""
        self._locations = locations
        self._findings = findings
        self._raised = raised
        self._pytest = PytestOutput(locations, raised)
        self._javascript = JavaScriptErrors(locations, raised)
        self._traceback: Traceback | None = None
        self._test = ""
        self._heading = ""

    def feed(self, line: str) -> None:
        if line.startswith("{") and self._read_json(line):
            return
        line = without_colour(line[:_LONGEST_LINE]).rstrip()
        self.gave_up |= bool(_GAVE_UP.search(line))
        if other := _OTHER_FAILURE.match(line):
            self.other_failure = "coverage is too low" if other[1] else "a global teardown failed"
        if linter := linter_content_in(line):
            self._findings.content.add(linter)
        if self._pytest.takes(line) or self._read_traceback(line):
            return
        if self._javascript.ends_with(line):
            self.crashed = True  # a failed test looks just like a checker's own crash
        else:
            self._read_diagnostic(line)
        if line[:1].strip():
            self._heading = line

    def close(self) -> None:
        self._pytest.close()
        self._close_traceback()

    def _read_json(self, line: str) -> bool:
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError):
            return False
        if len(fields.keys() & {"where", "expected", "actual"}) < 2:
            return False
        values = (fields.get(key, "") for key in ("where", "expected", "actual"))
        texts = (v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in values)
        where, expected, actual = (text[:_LONGEST_LINE] for text in texts)
        fact = Fact(where, expected, actual)
        location = self._locations.find(fact.where.partition(":")[0])
        self._findings.add(Finding(fact, location, stated=True))
        return True

    def _read_traceback(self, line: str) -> bool:
        if test := _UNITTEST.match(line):
            self._test = test[1]
        if not self._traceback and FRAME.match(line):
            self._traceback = Traceback(self._test, self._locations)
            self.crashed |= not self._test
        if not self._traceback:
            return False
        self._traceback.feed(line)
        if line[:1].strip() and not FRAME.match(line):
            self._close_traceback()
        return True

    def _close_traceback(self) -> None:
        if self._traceback and self._traceback.frames:
            self._raised.add(self._traceback.fact(), list(self._traceback.frames))
        self._traceback = None

    def _read_diagnostic(self, line: str) -> None:
        if found := _ARROW.match(line):
            name, number, message = found[1], found[2], self._heading
        elif found := _UNDER_A_FILE.match(line):
            name, number, message = self._heading, found[1], " ".join(found[2].split())
        elif found := _IN_BRACKETS.match(line) or _ON_ONE_LINE.match(line):
            name, number, message = found.groups()
        else:
            return
        if not _NO_FAULT.match(message) and (location := self._locations.find(name, number)):
            # Go indents what a test logs, and rustc warns on the way to running tests.
            doubtful = name[:1].isspace() or message.startswith(("warning:", "help:"))
            fact = Fact(str(location), "no problems", message)
            self._findings.add(Finding(fact, location, doubtful=doubtful))
