"""Git's delta encoding, for the one case that the record needs.

From one commit to the next, a page grows at its end and a tree changes in one row. So it is enough
to copy what two versions share at either end, which takes no search.
"""

_LONGEST_COPY = 0xFFFFFF
_LONGEST_INSERT = 0x7F


def delta(base: bytes, data: bytes) -> bytes | None:
    """How to make `data` from `base`; None if they share too little for that to pay."""
    if len(base) > _LONGEST_COPY:
        return None
    if base.startswith(data):
        head, tail = len(data), 0
    else:
        head = _shared_start(base, data)
        tail = _shared_start(base[head:][::-1], data[head:][::-1])
    middle = data[head : len(data) - tail]
    if 2 * len(middle) >= len(data):
        return None
    pieces = (middle[at : at + _LONGEST_INSERT] for at in range(0, len(middle), _LONGEST_INSERT))
    inserts = b"".join(bytes([len(piece)]) + piece for piece in pieces)
    sizes = varint(len(base)) + varint(len(data))
    return sizes + _copy(0, head) + inserts + _copy(len(base) - tail, tail)


def varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(0x80 | number & 0x7F)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def _shared_start(one: bytes, other: bytes) -> int:
    length = min(len(one), len(other))
    unlike = int.from_bytes(one[:length]) ^ int.from_bytes(other[:length])
    return length - (unlike.bit_length() + 7) // 8


def _copy(offset: int, size: int) -> bytes:
    # The first byte's bits say that three bytes of offset and three of size follow.
    return b"\xf7" + offset.to_bytes(3, "little") + size.to_bytes(3, "little") if size else b""
