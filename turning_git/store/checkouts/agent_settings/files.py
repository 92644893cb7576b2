"""Reading and replacing single files in a folder where an agent may have put links."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from turning_git.store.checkouts.agent_settings import names
from turning_git.store.objects.trees import FILE, LINK, Entry

EXECUTABLE = "100755"
DISPOSABLE = Entry("disposable", "")
"""Stands for what holds nobody's work: a pipe, a socket or a cache."""


def entry_of(file: Path, hash_name: str) -> Entry:
    """As git would hold it, were there no filters."""
    status = file.lstat()
    if stat.S_ISLNK(status.st_mode):
        target = link_text(file)
        return Entry(LINK, hashlib.new(hash_name, b"blob %d\0" % len(target) + target).hexdigest())
    if not stat.S_ISREG(status.st_mode):
        return DISPOSABLE
    _allow(file, status.st_mode, stat.S_IRUSR)
    header = hashlib.new(hash_name, b"blob %d\0" % status.st_size)
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, lambda: header)
    return Entry(EXECUTABLE if status.st_mode & stat.S_IXUSR else FILE, digest.hexdigest())


def link_text(link: Path) -> bytes:
    return os.readlink(os.fsencode(link))  # noqa: PTH115 - a Path would tidy the text


def entry_at(root: Path, path: str, hash_name: str) -> Entry | None:
    """None unless a file has exactly this name, with no link on the way to it."""
    place = root
    for part in path.split("/"):
        if not _enter(place) or part not in names_in(place):
            return None
        place /= part
    return None if _enter(place) else entry_of(place, hash_name)


def names_in(folder: Path) -> list[str]:
    return os.listdir(folder)  # noqa: PTH208 - asked in every turn, and a Path for each is slow


def files_under(root: Path, path: str) -> Iterator[str]:
    """A link on the way stands for all that is behind it."""
    if obstacle := _on_the_way(root, path):
        yield obstacle
    elif os.path.lexists(root / path):
        yield from _walk(root, path)


def in_the_way(root: Path, path: str) -> str | None:
    """What would have to go before a file could be put at this path."""
    return _on_the_way(root, path) or (path if _enter(root / path) else None)


def is_empty(path: Path) -> bool:
    """Whether it is a folder with nothing but folders in it."""
    return _enter(path) and all(map(is_empty, path.iterdir()))


def copy(source: Path, target: Path, *, synced: bool = False) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    shutil.copy2(source, target, follow_symlinks=False)
    if synced and not target.is_symlink():
        with target.open("rb") as file:
            os.fsync(file.fileno())


def delete(root: Path, path: str) -> None:
    """With the folders that this leaves empty."""
    (root / path).unlink(missing_ok=True)
    with suppress(OSError):
        for folder in PurePosixPath(path).parents[:-1]:
            (root / folder).rmdir()


def _walk(root: Path, path: str) -> Iterator[str]:
    if not _enter(root / path):
        if names.is_looked_at(path, is_link=(root / path).is_symlink()):
            yield path
    elif not names.OTHER_FOLDERS.fullmatch(path):
        for name in names_in(root / path):
            yield from _walk(root, f"{path}/{name}")


def _on_the_way(root: Path, path: str) -> str | None:
    for folder in reversed(PurePosixPath(path).parents[:-1]):
        if not _enter(root / folder):
            return str(folder) if os.path.lexists(root / folder) else None
    return None


def _enter(folder: Path) -> bool:
    """Whether it is a real folder. One that cannot be listed would hide its files from us."""
    try:
        mode = folder.lstat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return False
    if stat.S_ISDIR(mode):
        _allow(folder, mode, stat.S_IRWXU)
    return stat.S_ISDIR(mode)


def _allow(path: Path, mode: int, access: int) -> None:
    if mode & access != access:
        path.chmod(stat.S_IMODE(mode) | access)
