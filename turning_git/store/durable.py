"""Writes that survive a power cut."""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from turning_git.system.files import naming, open_to_write

_SECTOR = 512
_NOT_OFFERED = (errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL, errno.ENOTTY)


@contextmanager
def synced_file(path: Path | str) -> Iterator[IO[bytes]]:
    """A file to write, which is on the disk when the block ends."""
    with open_to_write(path) as file:
        yield file
        with naming(path):
            file.flush()
            _sync(file.fileno())


def start_writeback(file: IO[bytes]) -> None:
    """Have the disk begin on a file, so that the syncs of several files overlap."""
    file.flush()
    if hasattr(os, "posix_fadvise"):
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def sync_directory(path: Path | str) -> None:
    """A new name is only as durable as the directory that lists it."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        _sync(descriptor)
    finally:
        os.close(descriptor)


def replace_file(path: Path, data: bytes, *, synced: bool = False) -> None:
    """Readers see the old content or the new, never a part."""
    draft = draft_of(path)
    with synced_file(draft) if synced else open_to_write(draft) as file:
        file.write(data)
    draft.replace(path)
    if synced:
        sync_directory(path.parent)


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.tmp")


def overwrite_sector(path: Path, text: bytes, *, synced: bool) -> None:
    """A disk writes one sector whole or not at all, so a short text needs no rename."""
    assert len(text) <= _SECTOR
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o666)
    with naming(path), open(descriptor, "wb", buffering=0) as file:
        file.write(text.ljust(_SECTOR))
        if synced:
            _sync(file.fileno())
            sync_directory(path.parent)


def _sync(descriptor: int) -> None:
    """On macOS, `fsync` leaves the data in the drive's own cache, which a power cut empties."""
    if hasattr(fcntl, "F_FULLFSYNC"):
        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            if error.errno not in _NOT_OFFERED:  # as on some network file systems
                raise
    os.fsync(descriptor)
