"""Which packs git's multi-pack-index names, as gitformat-pack(5) describes that file."""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

_HEADER = struct.Struct(">4s2xB5x")  # the signature, and the number of chunks
_CHUNK = struct.Struct(">4sQ")  # its id and its offset


def indexed_packs(folder: Path) -> set[str]:
    """Paths without a suffix. While there is no telling, every pack counts as named."""
    layers = folder / "multi-pack-index.d"
    locks = (folder / "multi-pack-index.lock", layers / "multi-pack-index-chain.lock")
    if not any(lock.exists() for lock in locks):
        with suppress(OSError, ValueError, struct.error):
            files = [*folder.glob("multi-pack-index"), *layers.glob("*.midx")]
            return {f"{folder}/{name}" for file in files for name in _names_in(file)}
    return {str(path.with_suffix("")) for path in folder.glob("*.idx")}


def _names_in(path: Path) -> Iterator[str]:
    with path.open("rb") as file:  # only the start, since the rest lists every object
        signature, chunks = _HEADER.unpack(file.read(_HEADER.size))
        table = _CHUNK.iter_unpack(file.read((chunks + 1) * _CHUNK.size))
        spans = {name: (start, end) for (name, start), (_, end) in pairwise(table)}
        if signature != b"MIDX" or b"PNAM" not in spans:
            raise ValueError(f"{path} names no packs")
        start, end = spans[b"PNAM"]
        file.seek(start)
        names = os.fsdecode(file.read(min(end, path.stat().st_size) - start)).split("\0")
    return (name.removesuffix(".idx") for name in names if name)
