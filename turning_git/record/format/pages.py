"""The events, cut into pages so that a commit's cost does not grow with the run."""

from collections.abc import Callable

from turning_git.record.format.layout import EVENTS, SEALED_EVENTS, numbered

Read = Callable[[str], bytes]
_MOST_EVENTS = 128
_MOST_BYTES = 32 << 10


def with_event(read: Read, seq: int, line: bytes) -> dict[str, bytes]:
    page = read(EVENTS)
    if len(page) < _MOST_BYTES and page.count(b"\n") < _MOST_EVENTS:
        return {EVENTS: page + line}
    return {f"{SEALED_EVENTS}/{numbered(seq - 1)}.jsonl": page, EVENTS: line}
