"""The copy of the record that agents read, in the worktree."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from turning_git.record.events import DamagedRecord
from turning_git.record.format.layout import EVENTS, OUTBOX, RUN_DIR, is_entry_page, is_event_page
from turning_git.store.durable import replace_file
from turning_git.store.history import History
from turning_git.system.files import file_stamp, make_directory, open_to_write

_CHECKED_ON_OPENING = ("board.md", "state.md", "final.md")
_MOST_WATCHED = 64


class RunDirectory:
    def __init__(self, worktree: Path) -> None:
        self.path = worktree / RUN_DIR
        self._written: dict[str, tuple[int, ...] | None] = {}
        self._pages: dict[str, bytes] = {}
        """The board and threads as last written. They grow at the end, and appending is cheap."""

    def is_current(self, history: History) -> bool:
        """A quick look that suffices after a clean stop, since events.jsonl is written last."""
        page = history.read(EVENTS) or b""
        if not self._is_real() or not _ends_with(self.path / EVENTS, page):
            return False
        if any(_content(self.path / name) != history.read(name) for name in _CHECKED_ON_OPENING):
            return False
        self._remember(EVENTS, *_CHECKED_ON_OPENING)
        return True

    def is_disturbed(self) -> bool:
        """Whether someone else has touched one of the files written most recently."""
        return not self._is_real() or any(map(self._is_touched, self._written))

    def update(self, files: Mapping[str, bytes], lines: bytes) -> bool:
        """Follow a flush. Returns False, with nothing written, if only a rebuild will do."""
        touched = any(self._is_touched(name) for name in (EVENTS, *files) if name in self._written)
        if touched or not self._is_real():
            return False
        for name, data in files.items():
            page = self._pages.pop(name, None)
            if page and name in self._written and data.startswith(page):
                self._append(name, data[len(page) :])
            else:
                self._write(name, data)
            if is_entry_page(name):
                self._pages[name] = data
            self._remember(name)
        self._append(EVENTS, lines)
        self._remember(EVENTS)
        return True

    def rebuild(self, history: History) -> None:
        for folder in (self.path.parent, self.path):
            make_directory(folder)
        wanted = {EVENTS}
        for name, _, entry in history.files():
            if entry and not is_event_page(name):
                wanted.add(name)
                data = history.objects.read(entry.oid)
                if _content(self.path / name) != data:
                    self._write(name, data)
        self._remove_all_but(wanted)
        whole, present = b"".join(history.pages()), _content(self.path / EVENTS)
        if present is not None and whole.startswith(present):
            self._append(EVENTS, whole[len(present) :])  # so that `tail -f` keeps following
        else:
            self._write(EVENTS, whole)
        self._written.clear()
        self._pages.clear()
        self._remember(EVENTS, *_CHECKED_ON_OPENING)

    def _append(self, name: str, data: bytes) -> None:
        with open_to_write(f"{self.path}/{name}", "ab") as file:
            file.write(data)

    def _write(self, name: str, data: bytes) -> None:
        *folders, last = parts = name.split("/")
        if ".." in parts or parts[0] == OUTBOX:
            raise DamagedRecord(f"it holds a file at {name!r}")
        folder = self.path
        for part in folders:
            folder = make_directory(folder / part)
        if (folder / last).is_dir() and not (folder / last).is_symlink():
            shutil.rmtree(folder / last)
        replace_file(folder / last, data)

    def _remove_all_but(self, wanted: set[str]) -> None:
        for folder, subfolders, names in os.walk(self.path):
            if folder == str(self.path) and OUTBOX in subfolders:
                subfolders.remove(OUTBOX)
            for path in (Path(folder, name) for name in names):
                if path.relative_to(self.path).as_posix() not in wanted:
                    path.unlink()

    def _remember(self, *names: str) -> None:
        for name in names:
            self._written.pop(name, None)
            self._written[name] = file_stamp(f"{self.path}/{name}")
        while len(self._written) > _MOST_WATCHED:
            del self._written[next(name for name in self._written if "/" in name)]

    def _is_touched(self, name: str) -> bool:
        return file_stamp(f"{self.path}/{name}") != self._written[name]

    def _is_real(self) -> bool:
        folders = (self.path, os.path.dirname(self.path))
        return os.path.isdir(self.path) and not any(os.path.islink(f) for f in folders)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() and not path.is_symlink() else None


def _ends_with(path: Path, tail: bytes) -> bool:
    if path.is_symlink() or not path.is_file() or path.stat().st_size < len(tail):
        return False
    with path.open("rb") as file:
        file.seek(-len(tail), os.SEEK_END)
        return file.read() == tail
