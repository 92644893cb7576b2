"""Git's pack and index files, version 2, as gitformat-pack(5) describes them."""

import hashlib
import struct
import zlib
from binascii import hexlify
from collections.abc import Iterable
from itertools import accumulate
from typing import IO

from turning_git.store.objects.deltas import delta, varint

_TYPES = {"commit": 1, "tree": 2, "blob": 3, "tag": 4}
_OFFSET_DELTA = 6
_INDEX_MAGIC = b"\xfftOc\0\0\0\2"
_FANOUT_END = len(_INDEX_MAGIC) + 256 * 4
_LARGE = 1 << 31


def write_pack(
    file: IO[bytes],
    hash_name: str,
    count: int,
    objects: Iterable[tuple[str, str, bytes]],
    *,
    compact: bool,
) -> tuple[str, bytes]:
    """Takes each object's id, kind and data. Returns the pack's checksum and its index.

    A compact pack is compressed, and stores what it can as a delta of the last whole object.
    """
    header = b"PACK" + struct.pack(">II", 2, count)
    digest = hashlib.new(hash_name, header)
    offset = file.write(header)
    rows = []
    base_kind, base, base_offset = "", b"", 0
    for oid, kind, data in objects:
        if compact and kind == base_kind != "commit" and (change := delta(base, data)):
            record = _size_header(_OFFSET_DELTA, len(change)) + _distance(offset - base_offset)
            record += _stored(change)
        else:
            body = zlib.compress(data, 1) if compact else _stored(data)
            record = _size_header(_TYPES[kind], len(data)) + body
            base_kind, base, base_offset = kind, data, offset
        rows.append((bytes.fromhex(oid), zlib.crc32(record), offset))
        digest.update(record)
        offset += file.write(record)
    file.write(digest.digest())
    return digest.hexdigest(), _index(sorted(rows), digest.digest(), hash_name)


def ids_in(index: bytes, id_size: int) -> bytes:
    """One to a line. As a list, those of a long run would take several times the memory."""
    (count,) = struct.unpack_from(">I", index, _FANOUT_END - 4)
    table = index[_FANOUT_END : _FANOUT_END + count * id_size]
    return hexlify(table, b"\n", id_size) + b"\n" if count else b""


def _size_header(type_number: int, size: int) -> bytes:
    return varint(size >> 4 << 7 | type_number << 4 | size & 0x0F)


def _stored(data: bytes) -> bytes:
    """A zlib stream with no compression. Setting zlib up takes longer than this."""
    if (size := len(data)) > 0xFFFF:
        return zlib.compress(data, 0)
    head = struct.pack("<3sHH", b"\x78\x01\x01", size, size ^ 0xFFFF)
    return b"".join((head, data, zlib.adler32(data).to_bytes(4)))


def _distance(back: int) -> bytes:
    encoded = [back & 0x7F]
    while back := back >> 7:
        back -= 1
        encoded.append(0x80 | back & 0x7F)
    return bytes(reversed(encoded))


def _index(rows: list[tuple[bytes, int, int]], checksum: bytes, hash_name: str) -> bytes:
    first_bytes = [0] * 256
    small: list[int] = []
    large: list[int] = []
    for oid, _, offset in rows:
        first_bytes[oid[0]] += 1
        small.append(offset if offset < _LARGE else _LARGE | len(large))
        if offset >= _LARGE:
            large.append(offset)
    body = b"".join(
        [
            _INDEX_MAGIC,
            struct.pack(">256I", *accumulate(first_bytes)),
            *(oid for oid, _, _ in rows),
            struct.pack(f">{2 * len(rows)}I", *(crc for _, crc, _ in rows), *small),
            struct.pack(f">{len(large)}Q", *large),
            checksum,
        ]
    )
    return body + hashlib.new(hash_name, body).digest()
