"""Notifications from the file system. They are only hints to look: none is relied on."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from turning_git.outbox.intake import Signature, is_candidate, signature

_WORTH_A_LOOK: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileMovedEvent,
    events.FileClosedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


class Watcher(events.FileSystemEventHandler):
    def __init__(
        self, folders: list[Path], renamed: dict[str, Signature], wake: Callable[[], object]
    ) -> None:
        """Notes in `renamed` each file that arrives whole. `wake` is called from another thread."""
        self._watches: dict[str, ObservedWatch | None] = dict.fromkeys(map(str, folders))
        self._silenced: set[str] = set(self._watches)
        self._renamed = renamed
        self._wake = wake
        # Without this, inotify reports a rename from another folder as a creation.
        options = {"generate_full_events": True} if sys.platform == "linux" else {}
        self._observer = Observer(**options)
        self._observer.start()
        self.renew()

    def renew(self) -> None:
        """A watch goes silent for good when its folder is deleted, so set it up again."""
        for folder in [folder for folder in self._watches if folder in self._silenced]:
            self._silenced.discard(folder)
            self._unwatch(folder)
            try:
                self._watches[folder] = self._observer.schedule(
                    self, folder, recursive=True, event_filter=_WORTH_A_LOOK
                )
            except FileNotFoundError:
                self._silenced.add(folder)
            except OSError:  # the system has no watches left; the timer still looks
                self._watches[folder] = None

    def suspend(self) -> None:
        """Until the next `renew`. Hearing of our own receipts costs more than writing them."""
        # Unscheduling would wait for an emitter, which may be asleep for half a second.
        for emitter in self._observer.emitters:
            emitter.stop()
        self._silenced.update(self._watches)
        self._wake()

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()

    def _unwatch(self, folder: str) -> None:
        watch, self._watches[folder] = self._watches[folder], None
        if watch:
            with suppress(KeyError):
                self._observer.unschedule(watch)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        path = os.fsdecode(event.dest_path or event.src_path)
        if isinstance(event, events.DirDeletedEvent):
            self._silenced.add(path)
        elif not is_candidate(path.rpartition("/")[2]):
            return
        elif isinstance(event, events.FileMovedEvent) and event.dest_path:
            with suppress(OSError):
                self._renamed[path] = signature(os.lstat(path))
        self._wake()
