"""The one way in which an event gets into the record: fold, render, commit."""

import asyncio
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import TypeVar

from msgspec.structs import replace

from turning_git.coordinator.reporter import Reporter
from turning_git.modes.registry import mode_of
from turning_git.record import events, fold
from turning_git.record.events import Artifact, CodeEvent, Event, RunStarted
from turning_git.record.format import format1
from turning_git.record.format.pages import with_event
from turning_git.record.format.trailers import trailers_of, with_checksums
from turning_git.record.state import State
from turning_git.store.checkouts.run_directory import RunDirectory
from turning_git.store.history import History
from turning_git.store.log import Log
from turning_git.store.objects.database import Objects, Signature
from turning_git.store.repository import RunRefs
from turning_git.views import commits
from turning_git.views.files.event_files import files_of

E = TypeVar("E", bound=Event)


class Journal:
    def __init__(self, refs: RunRefs, log: Log, state: State, reporter: Reporter) -> None:
        self.refs = refs
        self.log = log
        self.state = state
        self.reporter = reporter
        self.run_directory: RunDirectory | None = None
        self.tags: dict[str, str] = {}
        """What each of the run's tags should point at."""
        self.followers: list[Callable[[list[Event]], None]] = []
        """Each is told of the events of every flush."""
        self.attached: dict[str, bytes] = {}
        """Files for the next event to carry, whichever that is."""
        self._unflushed: list[tuple[Event, bytes, str]] = []
        self._files: dict[str, bytes] = {}

    @classmethod
    def begin(
        cls,
        refs: RunRefs,
        log: Log,
        started: RunStarted,
        reporter: Reporter,
        files: Mapping[str, bytes],
    ) -> "Journal":
        """Stage the first event. The run exists once that is flushed."""
        started = replace(started, seq=1, at=now())
        journal = cls(refs, log, fold.begin(started, mode_of), reporter)
        journal._stage(started, files)
        return journal

    @property
    def history(self) -> History:
        return History(self.log.objects, self.log.tip)

    def record(self, event: E, attachments: Mapping[str, bytes] | None = None) -> E:
        event = self.add(event, attachments)
        self.flush()
        return event

    async def record_together(self, event: E, attachments: Mapping[str, bytes] | None = None) -> E:
        """As `record`, but the other tasks that are ready may add their events to the flush."""
        event = self.add(event, attachments)
        try:
            await asyncio.sleep(0)
        finally:
            if self._unflushed and self._unflushed[0][0].seq <= event.seq:
                self.flush()
        return event

    def add(self, event: E, attachments: Mapping[str, bytes] | None = None) -> E:
        """Events added before one flush count all together, or not at all."""
        state = self.state
        event = replace(event, seq=state.seq + 1, at=event.at or now())
        if isinstance(event, CodeEvent) and event.change:
            is_members = state.seen_by(event.concerns) is not state
            change = event.change
            # A fork's copy keeps its words, and so its id.
            words = format1.work_text if change.commit else commits.work_text
            change = replace(change, text=change.text or words(state, event))
            commit = work_commit(self.log.objects, state, replace(event, change=change))
            if not is_members:
                self.log.change_code(state.code, change.tree)
                self.log.derive(self.refs.work_ref, commit)
            event = replace(event, change=replace(change, commit=commit))
        elif isinstance(event, Artifact):
            event = replace(event, text=commits.tag_text(state, event))
        fold.apply(state, event)
        self._stage(event, attachments or {})
        return event

    def flush(self) -> None:
        if not self._unflushed:
            return
        self.log.flush()
        flushed, files = self._unflushed, self._files
        self._unflushed, self._files = [], {}
        lines = b"".join(line for _, line, _ in flushed)
        if self.run_directory and not self.run_directory.update(files, lines):
            self.restore_run_directory()
        for follower in self.followers:
            follower([event for event, _, _ in flushed])
        for event, _, subject in flushed:
            self.reporter.committed(self.state, event, subject)

    def restore_run_directory(self) -> None:
        assert self.run_directory
        self.run_directory.rebuild(self.history)
        self.reporter.warn("the run directory was disturbed; it has been put back")

    def tag(self, event: Artifact, commit: str) -> tuple[str, str]:
        ref = f"refs/tags/{event.tag}"
        self.tags[ref] = tag_object(self.log.objects, self.state, event, commit)
        return ref, self.tags[ref]

    def _stage(self, event: Event, attachments: Mapping[str, bytes]) -> None:
        line = events.encode(event)
        files = {**self.attached, **attachments, **files_of(self.state, event, self.log.read)}
        self.attached.clear()
        changed = self.log.put(files | with_event(self.log.read, event.seq, line))
        message = f"{commits.log_message(self.state, event)}\n{trailers_of(self.state.run, event)}"
        author = Signature(*commits.author(self.state, event), event.at)
        commit = self.log.commit(author, with_checksums(message, changed), event.second_parent)
        if isinstance(event, Artifact):
            self.log.derive(*self.tag(event, commit))
        self._unflushed.append((event, line, message.partition("\n")[0]))
        self._files |= files
        self.log.spill()


def work_commit(objects: Objects, state: State, event: CodeEvent) -> str:
    """`state` is as it was before the event. The log has all of it, so it can be made again."""
    assert event.change
    text = event.change.text or format1.work_text(state, event)
    author = Signature(text.author, text.email, event.at)
    parent = state.seen_by(event.concerns).work
    return objects.add_commit(event.change.tree, parent, author, text.message, event.second_parent)


def tag_object(objects: Objects, state: State, event: Artifact, commit: str) -> str:
    text = event.text or format1.tag_text(state, event)
    tagger = Signature(text.author, text.email, event.at)
    return objects.add_tag(event.tag, commit, tagger, text.message)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
