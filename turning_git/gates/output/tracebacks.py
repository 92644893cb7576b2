"""Reading one Python traceback, in pytest's layouts or the interpreter's."""

import re

from turning_git.gates.output.locations import Location, Locations
from turning_git.record.rules import Fact

FRAME = re.compile(r'(?:E|\*\*\*)?[ |]*File "([^"]+)", line (\d+)')
_PYTEST_FRAME = re.compile(r"([^\s:>][^:]*):(\d+)(?:: ?(?:in \S+|[\w.]*))?$")
_EXCEPTION = re.compile(r"[A-Za-z_][\w.]*(?:: .*)?$")
_NOISE = re.compile(r"[\s^~]*$|\s*(?:Use -v|Full diff:|\? )")
_MOST_LINES = 30


class Traceback:
    def __init__(self, test: str, locations: Locations) -> None:
        self.test = test
        self.frames: dict[Location, None] = {}
        """The project's own, in order, the innermost last."""
        self.message: list[str] = []
        self.first_line = ""
        self._locations = locations
        self._awaits_exception = False
        self._in_message = False
        self._in_exception = False

    def feed(self, line: str) -> None:
        if not self.first_line and not line.startswith("[gw"):  # xdist names its worker first
            self.first_line = line.strip()
        marked = line.startswith("E ") or line == "E"
        if frame := FRAME.match(line):
            self._enter(frame)
            self._awaits_exception, self._in_exception = not marked, False
        elif self._in_exception:
            # The message runs to the end, and for unittest has the diff.
            if not _NOISE.match(line) and len(self.message) < _MOST_LINES:
                self.message.append(line)
        elif marked:
            if not self._in_message:
                self.message = []  # of chained exceptions, the last is the one that escaped
            if not _NOISE.match(line[1:]) and len(self.message) < _MOST_LINES:
                self.message.append(line[1:].strip())
        elif frame := _PYTEST_FRAME.match(line):
            self._enter(frame)
        elif self._awaits_exception and _EXCEPTION.match(line):
            self.message = [line]
            self._awaits_exception, self._in_exception = False, True
        self._in_message = marked

    def fact(self) -> Fact:
        return Fact(
            where=str(next(reversed(self.frames), self.test or "traceback")),
            expected=f"{self.test} to pass" if self.test else "no exception",
            actual="\n".join(self.message) or self.first_line or "failed",
        )

    def _enter(self, frame: re.Match[str]) -> None:
        if location := self._locations.find(frame[1], frame[2]):
            self.frames.pop(location, None)
            self.frames[location] = None
