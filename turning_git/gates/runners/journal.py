"""Reading the journals that listeners write: a file of JSON lines for each process."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct


class Start(Struct, tag_field="event", tag="start"):
    runner: str
    time: float
    group: str = ""
    """The same in all processes of one invocation, if it has several."""


class Test(Struct, tag_field="event", tag="test"):
    key: str
    """A line replaces any earlier one with its key."""
    name: str
    """Follows the file's path, if there is a file."""
    outcome: Literal["running", "passed", "failed", "skipped"]
    file: str = ""
    message: str = ""
    trace: str = ""
    summary: str = ""
    """For when there is no message, and the trace has none either."""
    output: str = ""
    folder: str = ""
    """Where the trace's relative paths start."""
    order: int = 0
    """Ranks tests of one name that can finish in any order."""
    inherited: bool = False
    """It failed only because a test inside it did."""


class Finish(Struct, tag_field="event", tag="finish"):
    stopped_early: bool = False
    problem: str = ""
    """Why the runner failed, apart from any test."""


_SURROGATE = re.compile(rb"\\ud[89a-f][0-9a-f]{2}")
_decoder: msgspec.json.Decoder[Start | Test | Finish] = msgspec.json.Decoder(Start | Test | Finish)


@dataclass
class Invocation:
    runner: str
    tests: list[Test] = field(default_factory=list)
    crashed: bool = False
    stopped_early: bool = False
    problem: str = ""

    @property
    def failed(self) -> bool:
        failures = (test.outcome in ("failed", "running") for test in self.tests)
        return self.crashed or bool(self.problem) or any(failures)


def read_journals(folder: Path) -> list[Invocation]:
    """In the order in which they started."""
    journals = [
        (lines[0], lines[1:])
        for lines in (list(_lines(path)) for path in folder.glob("*.jsonl"))
        if lines and isinstance(lines[0], Start)
    ]
    invocations: dict[object, Invocation] = {}
    for start, lines in sorted(journals, key=lambda journal: journal[0].time):
        invocation = invocations.setdefault(start.group or id(start), Invocation(start.runner))
        latest = {line.key: line for line in lines if isinstance(line, Test)}
        invocation.tests += sorted(latest.values(), key=lambda test: test.order)
        finishes = [line for line in lines if isinstance(line, Finish)]
        invocation.crashed |= not finishes
        for finish in finishes:
            invocation.stopped_early |= finish.stopped_early
            invocation.problem = invocation.problem or finish.problem
    return list(invocations.values())


def _lines(path: Path) -> Iterator[Start | Test | Finish]:
    with suppress(OSError), path.open("rb") as file:
        for line in file:
            try:
                yield _decoder.decode(line)
            except ValueError:
                # msgspec refuses a lone surrogate. A line that was cut short stays unreadable.
                with suppress(ValueError):
                    yield _decoder.decode(_SURROGATE.sub(b"?", line))
