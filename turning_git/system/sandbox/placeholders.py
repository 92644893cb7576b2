"""Keeping a child from creating a settings file in a folder that it may write.

Only what exists can be mounted read-only. So an empty file or folder stands in for each that is
missing, for as long as any child is using the folder.
"""

import fcntl
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

_OURS = (0, 0)
"""The times of a placeholder, by which it is known again after a crash."""


@contextmanager
def placeholders(folder: Path, names: Sequence[str]) -> Iterator[list[Path]]:
    """Gives the paths to guard.

    A name with `*` stands for those that exist. One that ends in `?` gets no placeholder, because
    even an empty file there would change what the program does.
    """
    exact = [name for name in names if "*" not in name and not name.endswith("?")]
    folder.mkdir(parents=True, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_SH)
        for name in exact:
            _create(folder / name, is_folder=name.endswith("/"))
        paths = [folder / name.removesuffix("?") for name in names if "*" not in name]
        paths += [path for name in names if "*" in name for path in folder.glob(name)]
        try:
            yield paths
        finally:
            with suppress(BlockingIOError):  # the last to leave removes them
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                for name in exact:
                    _remove(folder / name)
    finally:
        os.close(lock)


def _create(path: Path, *, is_folder: bool) -> None:
    with suppress(FileExistsError):
        if is_folder:
            path.mkdir(parents=True)
        else:
            with path.open("xb") as file:
                file.write(_content(path))
        os.utime(path, _OURS)


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.lstat().st_mtime == _OURS[1] and not path.is_symlink():
            if path.is_dir():
                path.rmdir()
            elif path.read_bytes() == _content(path):
                path.unlink()


def _content(path: Path) -> bytes:
    return b"{}\n" if path.suffix == ".json" else b""
