"""Claiming the files that agents drop, and leaving receipts in their place."""

import os
import re
import stat
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import psutil

from turning_git.errors import TurningError
from turning_git.system.files import make_directory, open_to_write
from turning_git.system.processes.reaper import files_being_written

CLAIMED = ".claimed-"
STILL_SECONDS = 0.25
_LONGEST_NAME_BYTES = 200
_MOST_RECEIPTS = 1000
_FLOOD = 64
_CLAIMED_NAME = re.compile(rf"{re.escape(CLAIMED)}([0-9a-f]{{16}})-")
_NOT_A_MESSAGE = re.compile(
    r"^[.#]|^4913$|~$|\.tmp\.[\w.-]*[0-9a-f]{3}$"
    r"|\.(?:accepted|rejected|kept|tmp|temp|sw[a-p]|swx|bak|orig|part|partial|crdownload)$",
    re.IGNORECASE,
)

Signature = tuple[int, int, int]


class Taken(NamedTuple):
    """A file that has been renamed out of its writer's way."""

    folder: str
    claim: str
    name: str
    sender: str | None
    """None if it was not in any leaf's folder."""
    is_artifact: bool
    cut_off: bool = False

    @property
    def path(self) -> str:
        return f"{self.folder}/{CLAIMED}{self.claim}-{self.name}"

    def read(self, limit: int) -> bytes:
        """At most one byte more than the limit, so that the caller can tell."""
        return read_regular_file(self.path, limit)

    def replace_with_receipt(self, outcome: str, text: str, *, keep: bool = False) -> None:
        dropped, draft = f"{self.folder}/{self.name}", f"{self.folder}/.receipt-{self.claim}"
        with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError):
            with suppress(FileNotFoundError):
                os.unlink(f"{dropped}.{'rejected' if outcome == 'accepted' else 'accepted'}")
            with open_to_write(draft) as file:
                file.write(f"{text}\n".encode())
            os.replace(draft, f"{dropped}.{outcome}")
            if keep:
                os.replace(self.path, f"{dropped}.kept")
        with suppress(FileNotFoundError):
            os.unlink(self.path)


class Outbox:
    def __init__(self, root: Path, leaves: Collection[str]) -> None:
        self.root = root
        self.renamed: dict[str, Signature] = {}
        self.on_flood: Callable[[], None] = lambda: None
        """Called when a look finds a great many new files, and before so many are claimed."""
        self._leaves = leaves
        self._unsettled: dict[str, tuple[Signature, float]] = {}

    @property
    def has_unsettled_files(self) -> bool:
        return any(size for (_, size, _), _ in self._unsettled.values())

    def count_waiting(self) -> int:
        return sum(1 for _ in _files(self.root))

    def open_for(self, address: str) -> Path:
        folder = make_directory(self.root)
        for part in address.split("/"):
            folder = make_directory(folder / part)
        return folder

    def clear_old_receipts(self, address: str) -> None:
        """Each look lists the folder, so receipts must not pile up without end."""
        receipts = list((self.root / address).glob("*.accepted"))
        for receipt in receipts if len(receipts) > _MOST_RECEIPTS else ():
            receipt.unlink(missing_ok=True)

    def claim(self, *, patient: bool, cut_off: set[str]) -> list[Taken]:
        """Take what is ready, oldest first. A patient look leaves files that may still grow."""
        whole, in_place = [], []
        unsettled, self._unsettled = self._unsettled, {}
        arrivals = count(1)
        for path, status in _files(self.root):
            if path not in unsettled and next(arrivals) == _FLOOD:
                self.on_flood()
            mark = signature(status)
            if os.path.basename(path).startswith(CLAIMED) or self.renamed.get(path) == mark:
                whole.append((status, path))
                continue
            seen, since = unsettled.get(path, (None, 0.0))
            self._unsettled[path] = mark, since if seen == mark else monotonic()
            is_still = seen == mark and monotonic() - since >= STILL_SECONDS
            is_blank = stat.S_ISREG(status.st_mode) and not status.st_size
            if not patient or (is_still and not is_blank):
                in_place.append((status, path))
        if in_place:
            busy = files_being_written(psutil.process_iter())
            whole += [(status, path) for status, path in in_place if path not in busy]
        if len(whole) > _FLOOD:
            self.on_flood()
        whole.sort(key=lambda found: (found[0].st_mtime_ns, _natural(found[1])))
        taken = filter(None, (self._claim(path, cut_off) for _, path in whole))
        # Artifacts first, since a message may name one that was dropped with it.
        return sorted(taken, key=lambda file: not file.is_artifact)

    def _claim(self, path: str, cut_off: set[str]) -> Taken | None:
        self.renamed.pop(path, None)
        self._unsettled.pop(path, None)
        was_cut_off = path in cut_off
        cut_off.discard(path)
        folder, name = os.path.split(path)
        if earlier := _CLAIMED_NAME.match(name):
            claim, name = earlier[1], name[earlier.end() :]
        else:
            claim, name = os.urandom(8).hex(), os.fsdecode(os.fsencode(name)[-_LONGEST_NAME_BYTES:])
        parts = folder.split("/")[len(self.root.parts) :]
        owners = ("/".join(parts[:depth]) for depth in range(1, len(parts) + 1))
        sender = next((owner for owner in owners if owner in self._leaves), None)
        below = parts[sender.count("/") + 1 :] if sender else []
        taken = Taken(folder, claim, name, sender, below[:1] == ["artifacts"], was_cut_off)
        try:
            os.rename(path, taken.path)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return taken if earlier else None
        return taken


def read_regular_file(path: Path | str, limit: int) -> bytes:
    try:
        if stat.S_ISREG(os.lstat(path).st_mode):
            descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            with os.fdopen(descriptor, "rb") as file:
                return file.read(min(os.fstat(descriptor).st_size, limit) + 1)
    except OSError as error:
        raise TurningError(f"it cannot be read: {error.strerror}", hint="write it again") from None
    raise TurningError("it is a link, pipe, device or folder", hint="write an ordinary file")


def _files(root: Path) -> Iterator[tuple[str, os.stat_result]]:
    folders = [] if root.resolve() != root else [str(root)]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                if not (is_candidate(entry.name) or entry.name.startswith(CLAIMED)):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                else:
                    with suppress(FileNotFoundError):
                        yield entry.path, entry.stat(follow_symlinks=False)


def _natural(path: str) -> str:
    """So that 2.md comes before 10.md, claimed or not."""
    unclaimed = _CLAIMED_NAME.sub("", path)
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(12), unclaimed)


def is_candidate(name: str) -> bool:
    """False for receipts, drafts and editors' leftovers."""
    return not _NOT_A_MESSAGE.search(name)


def signature(status: os.stat_result) -> Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns
