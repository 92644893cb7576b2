"""Finding a table's header row and its separator, from the column names that the quest uses."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Final

from turning_git.items.entries import BadLine, Wanted, lacking
from turning_git.record.items import field_key

HEAD_LINES = 100
_SEPARATORS = ",;\t|"
_LONGEST_TITLE = 5
_DECLARATION = re.compile(r'"?sep=([^"\n])"?[,;\t ]*\n?', re.IGNORECASE)


@dataclass(frozen=True)
class HeadRow:
    """A row near the top of the file, as it reads with one separator."""

    line: int
    separator: str
    cells: list[str]

    @cached_property
    def names(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]

    @cached_property
    def keys(self) -> set[str]:
        return set(map(field_key, self.names))


def find_header(head: Sequence[str], wanted: Wanted, usual: str, *, quotes: bool) -> HeadRow:
    """A table of one column is taken to have the `usual` separator."""
    if head and (declared := _DECLARATION.fullmatch(head[0])):
        return header_in([list(_rows(["\n", *head[1:]], declared[1], quotes))], wanted)
    separators = dict.fromkeys(usual + _SEPARATORS)
    return header_in([list(_rows(head, each, quotes)) for each in separators], wanted)


def header_in(readings: list[list[HeadRow]], wanted: Wanted) -> HeadRow:
    """`readings` has the first rows, once for each way in which they can be split."""
    with suppress(BadLine):
        return _header_with([*wanted.required, *wanted.optional], readings)
    return _header_with(wanted.required, readings)


def _header_with(wanted: Collection[str], readings: list[list[HeadRow]]) -> HeadRow:
    keys = set(map(field_key, wanted))
    if not keys:
        # With no name to go by, a title would pass for the header of one column. Read with the
        # separator that splits the most, the rows below it do not fit and are refused.
        readings.sort(key=lambda rows: -max((len(row.cells) for row in rows), default=0))
    found = [header for rows in readings if (header := _header_among(rows, keys))]
    if found:
        return _best(found)
    filled = [row for rows in readings for row in rows if row.names]
    if not filled:
        raise BadLine(1, "there is no header row", hint="begin the file with the columns' names")
    likeliest = max(filled, key=lambda row: _likeness(row, keys))
    raise lacking(likeliest.line, wanted, likeliest.names, "column") or BadLine(
        likeliest.line,
        "this row may be the header, but so may a row above it",
        hint="delete what stands above the header, or leave an empty row between",
    )


def _rows(head: Sequence[str], separator: str, quotes: bool) -> Iterator[HeadRow]:
    quoting: Final = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader = csv.reader(head, delimiter=separator, skipinitialspace=True, quoting=quoting)
    line = 1
    with suppress(csv.Error):  # Under the wrong separator, anything may happen.
        for cells in reader:
            yield HeadRow(line, separator, cells)
            line = reader.line_num + 1


def _header_among(rows: Sequence[HeadRow], keys: set[str]) -> HeadRow | None:
    filled = [row for row in rows if row.names]
    for number, row in enumerate(filled, 1):
        nearby = filled[number : number + _LONGEST_TITLE]
        if keys <= row.keys and not any(_is_title_over(row, below, keys) for below in nearby):
            # One name alone may be a value that happens to read like the missing column.
            return row if len(keys) > 1 or _heads_a_table(row, rows) else None
    return None


def _is_title_over(row: HeadRow, below: HeadRow, keys: set[str]) -> bool:
    return bool(keys) and keys <= below.keys and len(row.names) == 1 < len(below.names)


def _heads_a_table(row: HeadRow, rows: Sequence[HeadRow]) -> bool:
    above = rows[: rows.index(row)]
    is_set_apart = bool(above) and not above[-1].names
    return is_set_apart or all(len(other.names) < len(row.names) for other in above)


def _best(headers: Sequence[HeadRow]) -> HeadRow:
    """Of the headers that the separators give, the highest that has several cells."""
    best, *others = sorted(headers, key=lambda row: (len(row.cells) < 2, row.line, -len(row.cells)))
    for other in others:
        if other.line == best.line and len(other.cells) == len(best.cells) > 1:
            cause = f"the separator may be {best.separator!r} or {other.separator!r}"
            raise BadLine(best.line, cause, hint="name it in a first line such as `sep=;`")
    return best


def _likeness(row: HeadRow, keys: set[str]) -> tuple[int, bool, int, int]:
    """Ranks rows as the header that was meant, so that the right columns are named in an error."""
    close = sum(bool(get_close_matches(key, row.keys, cutoff=0.75)) for key in keys)
    return close, len(row.names) > 1, -row.line, len(row.names)
