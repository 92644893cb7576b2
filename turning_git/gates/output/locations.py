"""Telling which of the project's files a tool means."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

_INSTALLED = {"site-packages", "dist-packages", "node_modules"}


class Location(NamedTuple):
    path: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Locations:
    """Only a name that is a file counts, which keeps out times of day, hosts and the like."""

    def __init__(self, directory: Path, entered: Sequence[str] = ()) -> None:
        self._roots = [directory.absolute(), directory.resolve()]
        self._entered = [*reversed(entered), "."]
        self._file_named = lru_cache(maxsize=4096)(self._look_up)
        self.relative = lru_cache(maxsize=4096)(self._relative)

    def find(self, name: str, line: str | None = None, folder: str = "") -> Location | None:
        """A relative name is sought first in `folder`."""
        name = name.strip().removeprefix("file://")
        path = (folder and self._file_named(str(Path(folder, name)))) or self._file_named(name)
        return Location(path, int((line or "0")[:9])) if path else None

    def _relative(self, name: str) -> str | None:
        """The path from the project's root, or None if it lies outside."""
        for root in self._roots:
            path = Path(os.path.normpath(root / name))
            if path.is_relative_to(root):
                return path.relative_to(root).as_posix()
        return None

    def _look_up(self, name: str) -> str | None:
        for folder in self._entered:
            path = self.relative(str(Path(folder, name)))
            # Unlike Path.is_file, this does not raise for a name that is too long.
            if path and os.path.isfile(self._roots[0] / path):  # noqa: PTH113
                return path if _INSTALLED.isdisjoint(path.split("/")) else None
        return None
