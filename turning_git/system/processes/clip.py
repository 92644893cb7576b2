"""Keeping the head and the tail of output that may be endless."""

KEPT_BYTES = 1 << 20
_ROOM_FOR_MARK = 64


class Clip:
    """Holds at most `limit` bytes of a stream, and marks the cut."""

    def __init__(self, limit: int = KEPT_BYTES) -> None:
        self._limit = limit
        self._half = (limit - _ROOM_FOR_MARK) // 2
        self._kept = bytearray()
        self._seen = 0

    def write(self, data: bytes) -> None:
        self._seen += len(data)
        self._kept += data
        if len(self._kept) > 2 * self._limit:
            del self._kept[self._half : -self._half]

    def text(self) -> str:
        kept = self._kept
        if self._seen > self._limit:
            mark = b"\n[... %d bytes cut ...]\n" % (self._seen - 2 * self._half)
            kept = kept[: self._half] + mark + kept[-self._half :]
        return kept.decode(errors="replace")


def clipped(text: str, limit: int = KEPT_BYTES) -> str:
    clip = Clip(limit)
    clip.write(text.encode(errors="replace"))
    return clip.text()
