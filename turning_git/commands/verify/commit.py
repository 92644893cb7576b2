"""Holding one commit's message and files to its event and its checksums."""

import hashlib
from collections.abc import Iterator, Mapping

from turning_git.commands.verify.format1 import format1_problems
from turning_git.record import events as e
from turning_git.record.format import layout
from turning_git.record.format.trailers import checksum, split_checksums, trailers_of
from turning_git.record.state import State
from turning_git.store.history import History
from turning_git.store.objects.trees import Difference


def problems_in(
    state: State, event: e.Event, line: bytes, before: History | None, after: History
) -> Iterator[str]:
    """`state` includes the event, and `line` is its JSON."""
    changes = {change.path: change for change in after.files(since=before)}
    message, checksums = split_checksums(after.objects.commit(after.tip).message)
    if not _only_adds(line, before, after, changes):
        yield "earlier events were rewritten"
    if not message.endswith(f"\n\n{trailers_of(state.run, event)}"):
        yield "its message does not match its event"
    if isinstance(event, e.Artifact):
        path = layout.artifact(event.tag)
        if hashlib.sha256(after.read(path) or b"").hexdigest() != event.digest:
            yield f"{path} is not the version that the event names"
    if isinstance(event, e.AttemptRecorded) and not event.failure and event.driver != "scan":
        path = layout.attempt_file(event, state.tries_of(event.turn), "result.md")
        if after.read(path) != event.result.encode():
            yield f"{path} is not the result that the event has"
    if checksums:
        yield from _checksum_problems(message, checksums, changes)
    elif state.started.format == 1:
        yield from format1_problems(state, event, message, changes, after)
    else:
        yield "its message has lost its checksums"


def _only_adds(
    line: bytes, before: History | None, after: History, changes: Mapping[str, Difference]
) -> bool:
    """Whether the line went at the end of the newest page, or that page was sealed as it stood."""
    earlier, page = (before and before.read(layout.EVENTS)) or b"", after.read(layout.EVENTS)
    sealed = [
        (old, after.read(path))
        for path, old, _ in changes.values()
        if path.startswith(f"{layout.SEALED_EVENTS}/")
    ]
    return (page, sealed) in ((earlier + line, []), (line, [(None, earlier)]))


def _checksum_problems(
    message: str, checksums: list[str], changes: Mapping[str, Difference]
) -> Iterator[str]:
    if checksums[0] != checksum(message):
        yield "its message was changed after it was written"
    for path, _, new in changes.values():
        if not new or checksum(path, new.oid) not in checksums:
            if path == layout.EVENTS:
                yield "its checksum does not match its event"
            yield f"{path} was changed after it was written"
    if len(checksums) - 1 != len(changes):
        yield "a file that its event wrote is missing, or has been put back as it was"
