"""Writes that survive a power cut."""

import os
from pathlib import Path


def write_synced(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def sync_directory(path: Path) -> None:
    """A new name is only as durable as the directory that lists it."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def replace_file(path: Path, data: bytes, *, synced: bool = False) -> None:
    """Readers see the old content or the new, never a part."""
    draft = path.with_name(f".{path.name}.tmp")
    if synced:
        write_synced(draft, data)
    else:
        draft.write_bytes(data)
    draft.replace(path)
    if synced:
        sync_directory(path.parent)
