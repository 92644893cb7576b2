"""Keeping up with a run from outside: only new events are folded, and git rests until then."""

from collections.abc import Iterator
from pathlib import Path

from turning_git.coordinator.activity import Line, activity_file, read_activity
from turning_git.coordinator.runs import is_live
from turning_git.fleet.clone.fetch import Refresher
from turning_git.modes.registry import mode_of
from turning_git.record.events import Event
from turning_git.record.fold import apply, begin
from turning_git.store.history import History
from turning_git.store.objects.database import Objects
from turning_git.store.repository import RunRefs
from turning_git.system.files import file_stamp

POLL_SECONDS = 0.2


class Follower:
    def __init__(self, refs: RunRefs, *, fetches: bool = True) -> None:
        self._refresher = Refresher([refs] if fetches else [])
        self._refs = refs
        self._objects = Objects(refs.repository)
        self._history: History | None = None
        self._stamps: dict[Path, tuple[int, ...] | None] = {}
        self._told_until_ns = 0
        self.state = begin(next(History(self._objects, refs.tip()).events()), mode_of)
        self.activity: list[Line] = []
        self.is_live = True

    def news(self) -> Iterator[Event | Line]:
        """What is new, in order. As each event is yielded, `state` stands just after it."""
        self._refresher.poll()
        # The lock first: once it is free, the log holds all that the loop did.
        self.is_live = is_live(self._refs)
        events = self._unread_events() if self._log_may_have_moved() else ()
        if self._changed(activity_file(self._refs)):
            self.activity = read_activity(self._refs)
        untold = [line for line in reversed(self.activity) if line.at_ns > self._told_until_ns]
        for event in events:
            if event.seq > self.state.seq:
                yield from self._tell(untold)
                apply(self.state, event)
                yield event
        yield from self._tell(untold)

    def close(self) -> None:
        self._objects.close()

    def _tell(self, untold: list[Line]) -> Iterator[Line]:
        while untold and untold[-1].follows <= self.state.seq:
            self._told_until_ns = untold[-1].at_ns
            yield untold.pop()

    def _unread_events(self) -> Iterator[Event]:
        before, self._history = self._history, History(self._objects, self._refs.tip())
        return self._history.events_since(before)

    def _log_may_have_moved(self) -> bool:
        holders = (self._refs.log_ref, "packed-refs", "reftable/tables.list")
        changes = [self._changed(self._refs.repository.common_dir / name) for name in holders]
        return any(changes) or self._history is None or not self.is_live

    def _changed(self, path: Path) -> bool:
        before, self._stamps[path] = self._stamps.get(path), file_stamp(path)
        return self._stamps[path] != before
