"""Entries from a text file, which may be plain lines or a table, as Excel saves one."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from turning_git.items.entries import BadLine, ItemEntry, Wanted
from turning_git.items.header import HEAD_LINES
from turning_git.items.source import lines_of
from turning_git.record.items import field_key


def line_entries(file: TextIO, wanted: Wanted) -> Iterator[ItemEntry]:
    if others := sorted(name for name in wanted.required if field_key(name) != "text"):
        cause = f"there is no field {others[0]!r}; plain lines have only `text`"
        raise BadLine(1, cause, hint="use item.text, or add `format: csv` if this is a table")
    for number, line in enumerate(lines_of(file), 1):
        if text := line.strip():
            yield ItemEntry(number, {"text": text})


def is_table(file: TextIO, wanted: Wanted) -> bool:
    """Whether it has a header that names the quest's fields, or tabs and fields that lines lack."""
    head = [line.strip(" \n").split("\t") for line in islice(lines_of(file), HEAD_LINES)]
    file.seek(0)
    rows = [cells for cells in head if "".join(cells).strip()]
    keys = set(map(field_key, wanted.required or wanted.optional))
    candidates = [cells for cells in rows if len(cells) > 1]
    candidates += [re.split(",(?! )|;(?! )", cells[0]) for cells in rows[:1]]
    if keys and any(keys <= {field_key(cell.strip('"')) for cell in row} for row in candidates):
        return True
    has_columns = bool(rows) and all(rows[0][:2]) and min(map(len, rows[:2])) > 1
    if has_columns and keys <= {"text"}:
        raise BadLine(
            1,
            "the lines have tabs in them, so this may be a table with a header",
            hint="add `format: tsv` and use its columns, or `format: lines` for one item a line",
        )
    return has_columns
