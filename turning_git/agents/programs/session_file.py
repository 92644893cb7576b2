"""Following the file in which a program keeps a session, for what its output leaves out."""

import os
from collections.abc import Iterator
from pathlib import Path

from turning_git.agents.replies import Document, document


class SessionFile:
    """Lines of JSON. The file may come late, or never if the program runs behind a `wrap`."""

    def __init__(self) -> None:
        self._path: Path | None = None
        self._offset = 0

    def find(self, folder: Path, pattern: str) -> None:
        self._path = self._path or max(filter(Path.is_file, folder.glob(pattern)), default=None)

    def skip_to_end(self) -> None:
        self._offset = self._path.stat().st_size if self._path else 0

    def new_records(self) -> Iterator[Document]:
        if not self._path:
            return
        try:
            # An agent can put a pipe in its place, which must not hold us.
            with os.fdopen(os.open(self._path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
                file.seek(self._offset)
                for line in file:
                    if not line.endswith(b"\n"):
                        return
                    self._offset += len(line)
                    yield document(line.decode(errors="replace"))
        except OSError:
            return
