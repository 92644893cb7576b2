"""Reading the tests out of the JUnit files that a command has just written."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from turning_git.record.rules import Outcome


@dataclass(frozen=True)
class Case:
    group: str
    """Its class or file, or else its suites."""
    name: str
    outcome: Outcome
    file: str
    summary: str
    trace: str
    output: str


class Report:
    """Made before the command runs, so that it can pass over files left by an earlier run."""

    def __init__(self, directory: Path, patterns: Sequence[str]) -> None:
        self.unreadable = False
        self._directory = directory
        self._patterns = patterns
        self._stale = set(self._versions())

    def read(self) -> list[Case]:
        from xml.etree import ElementTree

        cases: list[Case] = []
        for path, *_ in sorted(set(self._versions()) - self._stale):
            try:
                cases += _cases(ElementTree.parse(path).getroot(), ())
            except (SyntaxError, OSError, ValueError, LookupError, RecursionError):
                self.unreadable = True
        return cases

    def _versions(self) -> Iterator[tuple[Path, int, int, int]]:
        for pattern in self._patterns:
            # Path.glob refuses absolute patterns.
            for name in glob.glob(pattern, root_dir=self._directory, recursive=True):  # noqa: PTH207
                path = self._directory / name
                with suppress(OSError):
                    if path.is_file():
                        stat = path.stat()
                        yield path, stat.st_ino, stat.st_ctime_ns, stat.st_size


def _cases(element: Any, suites: tuple[str, ...]) -> Iterator[Case]:
    # Node puts cases outside any suite, where JUnitXml does not look.
    if element.tag == "testcase":
        yield _case(element, suites)
        return
    if element.tag == "testsuite" and element.get("name"):
        suites = (*suites, element.get("name"))
    for child in element:
        yield from _cases(child, suites)


def _case(element: Any, suites: tuple[str, ...]) -> Case:
    from junitparser import Error, Failure, TestCase

    case = TestCase.fromelem(element)  # type: ignore[no-untyped-call]
    failure = next((each for each in case.result if isinstance(each, Failure | Error)), None)
    # Node gives every case the class `test`.
    classname = "" if case.classname == "test" else case.classname
    return Case(
        group=classname or ".".join(suites),
        name=case.name or "the test",
        outcome="failed" if failure is not None else "skipped" if case.result else "passed",
        file=element.get("file") or classname or "",
        summary=(failure.message or "") if failure is not None else "",
        trace=(failure.text or "") if failure is not None else "",
        output="\n".join(filter(None, [case.system_out, case.system_err])),
    )
