"""Results to stdout; progress and warnings to stderr. Nothing here is read as markup."""

import json
import os
import sys
from contextlib import suppress

from turning_git.views.text import plain

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_LABELS = {"error": "red", "warning": "yellow", "hint": "cyan"}
_ERASE_LINE = "\r\x1b[K"
_status_line = ""


def say(text: str) -> None:
    print(plain(text), flush=True)


def say_json(value: object, *, indent: int | None = 2) -> None:
    json.dump(value, sys.stdout, indent=indent)
    print(flush=True)


def say_exactly(data: bytes) -> None:
    """Byte for byte into a pipe; a terminal gets them made harmless."""
    if sys.stdout.isatty():
        data = plain(data.decode(errors="replace")).encode()
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def progress(text: str, style: str | None = None) -> None:
    _to_stderr(_styled(plain(text), style))


def status_line(text: str) -> None:
    """A last line that stays below whatever else is printed, until it is set to nothing."""
    global _status_line
    before, _status_line = _status_line, plain(text)
    if before or text:
        _write(f"{_ERASE_LINE}{_status_line}")


def complain(label: str, text: str) -> None:
    _to_stderr(f"{_styled(f'{label}:', _LABELS[label])} {plain(text)}")


def table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n".join(lines)


def _styled(text: str, style: str | None) -> str:
    wanted = (
        sys.stderr.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if style and wanted else text


def _to_stderr(line: str) -> None:
    _write(f"{_ERASE_LINE if _status_line else ''}{line}\n{_status_line}")


def _write(text: str) -> None:
    with suppress(OSError):  # a closed terminal must not stop a run
        sys.stderr.write(text)
        sys.stderr.flush()
