"""Small things done to files."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from turning_git.errors import TurningError


def decode(data: bytes, source: str) -> str:
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise TurningError(
            f"{source}, line {line}: the text is not UTF-8", hint="save the file as UTF-8"
        ) from None


def read_text(path: Path, limit: int = 1 << 20) -> str:
    return decode(read_bytes(path, limit), str(path))


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            return read_at_most(file, str(path), limit)
    except OSError as error:
        raise TurningError(f"cannot read {path}: {error.strerror}", hint="check the path") from None


def read_at_most(file: IO[bytes], source: str, limit: int) -> bytes:
    data = file.read(limit + 1)
    if len(data) > limit:
        raise TurningError(f"{source} is larger than {limit >> 20} MiB", hint="shorten it")
    return data


@contextmanager
def naming(file: object) -> Iterator[None]:
    """The system says what went wrong with a write, but not which file it was to."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(file)
        raise


class _NamedFile(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            with naming(self.name):  # around every write, it would slow each event
                raise


def open_to_write(path: Path | str, mode: str = "wb") -> IO[bytes]:
    """As `open`, but an error in writing names the file."""
    return io.BufferedWriter(_NamedFile(path, mode))


def write_file(path: Path, data: bytes | str) -> None:
    with open_to_write(path) as file:
        file.write(data.encode() if isinstance(data, str) else data)


def make_directory(path: Path) -> Path:
    """Replace whatever else is there. Following a link could have us write anywhere."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        path.mkdir(parents=True, exist_ok=True)
    return path


def file_stamp(path: Path | str) -> tuple[int, ...] | None:
    """Differs once the file has been written or replaced. None if it is not there."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns
