"""One writer a run, by a lock that the system releases when its process dies."""

import fcntl
import os
from typing import IO

import msgspec

from turning_git.store.repository import RunRefs
from turning_git.system.files import naming

_NOTE_BYTES = 128


class Holder(msgspec.Struct, frozen=True):
    pid: int
    drives: bool
    """It is running the loop, so it will not let go soon."""
    recovered: bool = False
    """It has taken the run up, and has begun to drive it."""


class RunLock:
    def __init__(self, refs: RunRefs) -> None:
        self.refs = refs
        self._path = refs.private / "lock"
        self._file: IO[bytes] | None = None
        self.after_crash = False

    def try_acquire(self, *, drives: bool) -> bool:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        file = os.fdopen(os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666), "r+b", buffering=0)
        if not try_flock(file, fcntl.LOCK_EX) or os.fstat(file.fileno()).st_nlink == 0:
            file.close()
            return False
        self._file = file
        self.after_crash = os.fstat(file.fileno()).st_size > 0
        self.announce(drives=drives)
        return True

    def announce(self, *, drives: bool, recovered: bool = False) -> None:
        assert self._file
        # One write of a fixed size, so that a reader never finds it empty or cut short.
        note = msgspec.json.encode(Holder(os.getpid(), drives, recovered))
        with naming(self._path):
            os.pwrite(self._file.fileno(), note.ljust(_NOTE_BYTES), 0)

    def release(self, *, clean: bool) -> None:
        if self._file:
            if clean:
                self._file.truncate(0)
            self._file.close()
            self._file = None

    def release_as_found(self) -> None:
        """For a holder that recovered nothing: the next must still hear of an earlier crash."""
        self.release(clean=not self.after_crash)

    def holder(self) -> Holder | None:
        try:
            with self._path.open("rb") as file:
                note = file.read()
                if not note or try_flock(file, fcntl.LOCK_SH):
                    return None
            return msgspec.json.decode(note, type=Holder)
        except (FileNotFoundError, msgspec.DecodeError):
            return None


def try_flock(file: IO[bytes], mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
