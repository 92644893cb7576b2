"""The text of an items file, a line or a block at a time."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TextIO

from turning_git.items.entries import BadLine
from turning_git.record.item_formats import SAVE_AS_CSV

LARGEST_ITEM = 1 << 20
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_ZIP_MARK = "PK\x03\x04"


def open_text(path: Path) -> TextIO:
    """Every kind of line end reads as LF. Bad bytes are let through, to be refused by line."""
    return path.open(encoding="utf-8-sig", errors="surrogateescape")


def lines_of(file: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(partial(file.readline, LARGEST_ITEM + 1), ""), 1):
        require_text(line, number)
        if len(line.removesuffix("\n")) > LARGEST_ITEM:
            raise too_large(number)
        # Files joined with `cat` have a byte-order mark at every seam.
        yield line.removeprefix("\ufeff")


def require_text(text: str, first_line: int) -> None:
    if not (bad := _NOT_TEXT.search(text)):
        return
    if text.startswith(_ZIP_MARK):
        raise BadLine(first_line, "this is a workbook or an archive, not text", hint=SAVE_AS_CSV)
    line = first_line + text.count("\n", 0, bad.start())
    hint = 'save the file as UTF-8; in a spreadsheet, choose "CSV UTF-8"'
    if bad[0] == "\0":
        raise BadLine(line, "a NUL byte: this is not UTF-8 text", hint=f"remove it, or {hint}")
    raise BadLine(line, "the text is not UTF-8", hint=hint)


def too_large(line: int) -> BadLine:
    cause = f"this item is larger than {LARGEST_ITEM >> 20} MiB"
    return BadLine(line, cause, hint="shorten or split it, or close a quote that was left open")
