"""Reading a child's output without ever waiting for it."""

import os
from collections.abc import Callable
from typing import IO

from turning_git.system.processes.clip import Clip

_LONGEST_LINE = 32 << 20
_CHUNK = 1 << 16


class Stream:
    def __init__(self, pipe: IO[bytes], on_line: Callable[[str], None] | None) -> None:
        self.pipe = pipe
        self._on_line = on_line
        self._kept = Clip()
        self._partial = bytearray()
        os.set_blocking(pipe.fileno(), False)

    def read(self) -> bool:
        chunk = self.pipe.read(_CHUNK) or b""
        self._kept.write(chunk)
        if self._on_line:
            self._partial += chunk
            if b"\n" in chunk:
                *lines, self._partial = self._partial.split(b"\n")
                for line in lines:
                    self._on_line(line.decode(errors="replace"))
            del self._partial[_LONGEST_LINE:]
        return bool(chunk)

    def finish(self) -> str:
        # Bounded, since a writer that escaped us could keep the pipe full.
        for _ in range(64):
            if not self.read():
                break
        if self._on_line and self._partial:
            self._on_line(self._partial.decode(errors="replace"))
        return self._kept.text()
