"""Reading the failures that Node and its test runners print: a message, and then a stack."""

import re

from turning_git.gates.output.faults import FaultList
from turning_git.gates.output.locations import Locations
from turning_git.record.rules import Fact

_OPENING = re.compile(r"\s*(?:\w*Error(?: \[\w+\])?: |● |not ok \d)")
_FRAME = re.compile(r"\s+(?:[^()]* \(|at |❯ (?:\S+ )?)?(?:file://)?([^():]+):(\d+):\d+\)?(?: \{)?$")
_NOISE = re.compile(
    r"\s*(?:$|---|(?:duration_ms|type|location|failureType|code|stack):|[>\d\s]*\|)"
)
_MOST_LINES = 6


class JavaScriptErrors:
    def __init__(self, locations: Locations, faults: FaultList) -> None:
        self._locations = locations
        self._faults = faults
        self._message: list[str] = []

    def ends_with(self, line: str) -> bool:
        """Whether the line completes an error, by being its first frame inside the project."""
        if _OPENING.match(line):
            self._message = [line.strip()]
        elif self._message and (frame := _FRAME.match(line)):
            if location := self._locations.find(frame[1], frame[2]):
                self._faults.add(
                    Fact(str(location), "no error", "\n".join(self._message)), [location]
                )
                self._message = []
                return True
        elif 0 < len(self._message) < _MOST_LINES and not _NOISE.match(line):
            self._message.append(line.strip())
        return False
