"""The bytes and the text of an items file, a line or a block at a time."""

import codecs
import gzip
import re
from collections.abc import Iterator
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import IO, TextIO, cast

from turning_git.items.entries import BadLine

LARGEST_ITEM = 1 << 20
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_ZIP_MARK, _GZIP_MARK = "PK\x03\x04", "\x1f\udc8b"


class NotText(BadLine):
    def __init__(self, line: int | None, encoding: str, sign: str = "") -> None:
        name = "UTF-8" if encoding.startswith("utf-8") else encoding
        super().__init__(
            line,
            f"{sign}the text is not {name}",
            hint="name its encoding in the quest, as in `encoding: windows-1252` or "
            '`encoding: utf-16`, or save it as UTF-8 (in a spreadsheet, "CSV UTF-8")',
        )


def open_bytes(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def as_text(file: IO[bytes], encoding: str | None) -> TextIO:
    """Every kind of line end reads as LF. Bad bytes are let through, to be refused by line."""
    if encoding is None or codecs.lookup(encoding).name == "utf-8":
        encoding = "utf-8-sig"
    return TextIOWrapper(file, encoding, errors="surrogateescape")


def lines_of(file: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(partial(file.readline, LARGEST_ITEM + 1), ""), 1):
        require_text(line, number, file.encoding)
        if len(line.removesuffix("\n")) > LARGEST_ITEM:
            raise too_large(number)
        # Files joined with `cat` have a byte-order mark at every seam.
        yield line.removeprefix("\ufeff")


def require_text(text: str, first_line: int, encoding: str) -> None:
    if first_line == 1 and text.startswith(codecs.BOM_UTF8.decode("latin-1")):
        raise BadLine(1, "the file is marked as UTF-8", hint="remove `encoding` from the quest")
    if not (bad := _NOT_TEXT.search(text)):
        return
    if text.startswith((_ZIP_MARK, _GZIP_MARK)):
        hint = "end the name of a workbook in .xlsx and that of a gzip file in .gz, or unpack it"
        raise BadLine(first_line, "this is a workbook or an archive, not text", hint=hint)
    line = first_line + text.count("\n", 0, bad.start())
    raise NotText(line, encoding, "a NUL byte: " if bad[0] == "\0" else "")


def too_large(line: int) -> BadLine:
    cause = f"this item is larger than {LARGEST_ITEM >> 20} MiB"
    return BadLine(line, cause, hint="shorten or split it, or close a quote that was left open")
