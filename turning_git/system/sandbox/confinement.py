"""What one child process may do. Each operating system's backend enforces it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

# private: writable, but nobody else sees what is written. cleaned: readable less its passwords.
Access = Literal["write", "read", "hidden", "private", "cleaned"]
Paths = Mapping[Path, Access]


@dataclass(frozen=True)
class Confinement:
    paths: Paths = field(default_factory=dict)
    """The nearest entry at or above a path decides. Everything else is read-only."""
    network: bool = False
    allowed_env: tuple[str, ...] = ()
    """Patterns for the secret variables that it may have."""
    env: Mapping[str, str] = field(default_factory=dict)
    """Variables to set, such as those that move the package caches."""
    granted: tuple[Path, ...] = ()
    """The paths that the user opened to it. Only the sockets among these can be reached."""
    settings: Mapping[Path, tuple[str, ...]] = field(default_factory=dict)
    """In writable folders, names that must not even be created. A folder's ends in a slash."""


def outermost_first(paths: Paths) -> list[tuple[Path, Access]]:
    return sorted(paths.items(), key=lambda entry: len(entry[0].parts))


def access_to(path: Path, paths: Paths) -> Access:
    return next((paths[each] for each in (path, *path.parents) if each in paths), "read")


def with_parents_fixed(paths: Paths) -> dict[Path, Access]:
    """Gives each folder between a writable one and a guarded path an entry of its own.

    A path with an entry cannot be renamed. Otherwise a child could move the guarded path's folder
    aside, and put another in its place.
    """
    holders = {path.parent for path, access in paths.items() if access != "write"}
    between = {each for folder in holders for each in (folder, *folder.parents)}
    return {**{each: "write" for each in between if access_to(each, paths) == "write"}, **paths}
