"""Reading the failures out of the JUnit files that a command has just written."""

import glob
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from turning_git.gates.output.faults import FaultList
from turning_git.gates.output.locations import Location, Locations
from turning_git.gates.output.scrub import without_colour
from turning_git.gates.output.tracebacks import Traceback
from turning_git.record.rules import Fact

_LONGEST_TEXT = 2000
_STACK_FRAME = re.compile(r"(?:^\s*+(?:at |❯ )?|\()(?:file://)?([^():]+):(\d+)")


class Report:
    """Made before the command runs, so that it can pass over files left by an earlier run."""

    def __init__(self, directory: Path, patterns: Sequence[str]) -> None:
        self._directory = directory
        self._patterns = patterns
        self._stale = set(self._versions())

    def read_into(self, faults: FaultList, locations: Locations) -> None:
        for path, *_ in sorted(set(self._versions()) - self._stale):
            for case, failure in _failures(path):
                faults.add(*_finding(case, failure, locations))

    def _versions(self) -> Iterator[tuple[Path, int, int, int]]:
        for pattern in self._patterns:
            # Path.glob refuses absolute patterns.
            for name in glob.glob(pattern, root_dir=self._directory, recursive=True):  # noqa: PTH207
                path = self._directory / name
                with suppress(OSError):
                    if path.is_file():
                        stat = path.stat()
                        yield path, stat.st_ino, stat.st_ctime_ns, stat.st_size


def _failures(path: Path) -> list[tuple[Any, Any]]:
    from xml.etree import ElementTree

    from junitparser import Error, Failure, TestCase

    try:
        # Node puts cases outside any suite, where JUnitXml does not look.
        elements = ElementTree.parse(path).iter("testcase")
    except (SyntaxError, OSError, ValueError, LookupError):
        return []  # the command's output is read in its place
    return [
        (case, result)
        for case in map(TestCase.fromelem, elements)
        for result in case.result
        if isinstance(result, Failure | Error)
    ]


def _finding(case: Any, failure: Any, locations: Locations) -> tuple[Fact, list[Location]]:
    name = case.name or "the test"
    lines = [line[:_LONGEST_TEXT] for line in without_colour(failure.text or "").splitlines()]
    traceback = Traceback(name, locations)
    for line in lines:
        traceback.feed(line)
    frames = list(traceback.frames)
    if not frames:
        # Outside Python, a stack begins with its innermost frame.
        stack = (locations.find(*frame) for line in lines for frame in _STACK_FRAME.findall(line))
        frames = [location for location in stack if location][::-1]
    if not frames and (location := locations.find(case.classname or "")):
        frames = [location]
    where = str(frames[-1]) if frames else ".".join(filter(None, [case.classname, name]))
    actual = "\n".join(traceback.message) or failure.message or traceback.first_line or "failed"
    return Fact(where, f"{name} to pass", actual[:_LONGEST_TEXT]), frames
