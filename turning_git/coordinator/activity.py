"""What the loop is doing between events, kept in a small file for other processes to show."""

from contextlib import suppress
from pathlib import Path
from threading import Lock
from time import time_ns
from typing import Literal

import msgspec

from turning_git.coordinator.reporter import Reporter
from turning_git.record.events import AttemptStarted, Event
from turning_git.record.state import State
from turning_git.store.durable import replace_file
from turning_git.store.repository import RunRefs
from turning_git.system.files import open_to_write
from turning_git.views.text import one_line

Kind = Literal["attempt", "agent", "note", "wait"]

_LONGEST_LINE = 300
_LINES_KEPT = 200
_LARGEST_FILE = 512 << 10  # twice what the kept lines can take


class Line(msgspec.Struct, frozen=True, array_like=True):
    at_ns: int
    """Greater than that of the line before."""
    follows: int
    """The `seq` of the last event that the loop had committed."""
    kind: Kind
    text: str
    until_ns: int = 0
    """When a wait ends."""


def activity_file(refs: RunRefs) -> Path:
    return refs.private / "activity.jsonl"


def read_activity(refs: RunRefs) -> list[Line]:
    try:
        written = activity_file(refs).read_bytes()
        whole_lines = written[: written.rfind(b"\n") + 1]
        return msgspec.json.Decoder(Line).decode_lines(whole_lines)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return []


def current_wait(lines: list[Line]) -> str | None:
    """The rate limit or back-off that a live loop is sitting out."""
    now = time_ns()
    return next((line.text for line in reversed(lines) if line.until_ns > now), None)


class ActivityRecorder(Reporter):
    """Passes everything on, and writes the activity file. Make it only while holding the lock."""

    def __init__(self, refs: RunRefs, reporter: Reporter) -> None:
        self._refs, self._path, self._reporter = refs, activity_file(refs), reporter
        self._lock = Lock()
        self._seq = self._at_ns = 0
        with suppress(OSError):
            self._path.unlink()

    def committed(self, state: State, event: Event, subject: str) -> None:
        self._seq = event.seq
        if isinstance(event, AttemptStarted):
            self._keep("attempt", subject)
        self._reporter.committed(state, event, subject)

    def activity(self, line: str) -> None:
        self._keep("agent", line)
        self._reporter.activity(line)

    def note(self, text: str) -> None:
        self._keep("note", text)
        self._reporter.note(text)

    def waiting(self, text: str, seconds: float) -> None:
        self._keep("wait", text, until_ns=time_ns() + int(seconds * 1e9))
        self._reporter.waiting(text, seconds)

    def warn(self, text: str) -> None:
        self._reporter.warn(text)

    def _keep(self, kind: Kind, text: str, until_ns: int = 0) -> None:
        with self._lock, suppress(OSError):  # a run must not stop for its audience
            self._at_ns = max(time_ns(), self._at_ns + 1)
            line = Line(self._at_ns, self._seq, kind, one_line(text, _LONGEST_LINE), until_ns)
            with open_to_write(self._path, "ab") as file:
                file.write(msgspec.json.encode(line) + b"\n")
                is_full = file.tell() > _LARGEST_FILE
            if is_full:
                self._cut_back()

    def _cut_back(self) -> None:
        lines = read_activity(self._refs)
        waits = [line for line in lines[:-_LINES_KEPT] if line.until_ns > self._at_ns]
        replace_file(self._path, msgspec.json.Encoder().encode_lines(waits + lines[-_LINES_KEPT:]))
