"""Reading a text file that a person wrote."""

from pathlib import Path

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
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise TurningError(f"cannot read {path}: {error.strerror}", hint="check the path") from None
    if len(data) > limit:
        raise TurningError(f"{path} is larger than {limit >> 20} MiB", hint="shorten it")
    return decode(data, str(path))
