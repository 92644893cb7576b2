"""Entries from CSV and TSV. A row whose cells may have slipped is refused, never mended."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import TextIO

from turning_git.items.entries import BadLine, ItemEntry, require_distinct
from turning_git.items.header import HeadRow, find_header
from turning_git.items.source import LARGEST_ITEM, lines_of, too_large
from turning_git.record.items import field_key
from turning_git.views.text import counted

_HEAD_LINES = 100
_UNDERLINE = re.compile(r"\s*(?::?-{3,}:?)?\s*")


def table_entries(
    file: TextIO, wanted: Collection[str], usual_separator: str
) -> Iterator[ItemEntry]:
    csv.field_size_limit(LARGEST_ITEM)
    lines = lines_of(file)
    head = list(islice(lines, _HEAD_LINES))
    if not (header := find_header(head, wanted, usual_separator)):
        raise BadLine(1, "there is no header row", hint="begin the file with the columns' names")
    columns = _Columns(header)
    rows = _rows(chain(head[header.line - 1 :], lines), header, _is_padded(header, head))
    for line, cells in islice(rows, 1, None):
        if columns.is_data(line, cells):
            yield ItemEntry(line, columns.fields(line, cells))


def _is_padded(header: HeadRow, head: list[str]) -> bool:
    """Whether spaces are layout, as in a table typed `id, text` or `id | text`."""
    _, *rest = head[header.line - 1].rstrip().rstrip(header.separator).split(header.separator)
    return bool(rest) and all(cell.startswith(" ") for cell in rest)


def _rows(lines: Iterable[str], header: HeadRow, padded: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=padded, strict=True)
    line = header.line
    try:
        for cells in reader:
            yield line, [cell.strip(" ") for cell in cells] if padded else cells
            line = header.line + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_large(line) from None
        is_open = "end of data" in str(error)
        cause = "a quote is never closed" if is_open else "a cell goes on after its closing quote"
        hint = 'put the whole cell in quotes, and write each quote inside it as ""'
        raise BadLine(line, cause, hint=hint) from None


class _Columns:
    def __init__(self, header: HeadRow) -> None:
        self._header = header
        width = max(number for number, cell in enumerate(header.cells, 1) if cell.strip())
        self._names = [cell.strip() for cell in header.cells[:width]]
        self._keys = list(map(field_key, header.names))
        self._first_row: tuple[int, int] | None = None
        require_distinct(header.line, map(self._name, range(width)), "column")

    def is_data(self, line: int, cells: list[str]) -> bool:
        filled = [cell for cell in cells if cell.strip()]
        if not filled or (self._first_row is None and all(map(_UNDERLINE.fullmatch, filled))):
            return False
        # With one column, a repeated header cannot be told from a value.
        if len(filled) == 1 or field_key(filled[0]) not in self._header.keys:
            return True
        keys = list(map(field_key, filled))
        if keys != self._keys and set(keys) == self._header.keys:
            cause = "the header is repeated, with its columns in another order"
            raise BadLine(line, cause, hint="use one order throughout, or a file for each part")
        return keys != self._keys

    def fields(self, line: int, cells: list[str]) -> dict[str, str]:
        self._require_fit(line, cells)
        return {
            self._name(index): cells[index]
            for index, name in enumerate(self._names)
            if name or cells[index].strip()
        }

    def _name(self, index: int) -> str:
        return self._names[index] or f"column {index + 1}"

    def _require_fit(self, line: int, cells: list[str]) -> None:
        width = len(self._names)
        if len(cells) < width or "".join(cells[width:]).strip():
            raise self._misfit(line, len(cells), f"the header on line {self._header.line}", width)
        # Spare empty cells are harmless only if every row has them. In one row alone, they are
        # what an unquoted separator has pushed out.
        first_line, first_length = self._first_row = self._first_row or (line, len(cells))
        if len(cells) != first_length and max(len(cells), first_length) > len(self._header.cells):
            raise self._misfit(line, len(cells), f"line {first_line}", first_length)

    def _misfit(self, line: int, length: int, other: str, expected: int) -> BadLine:
        return BadLine(
            line,
            f"this row has {counted(length, 'cell')}, but {other} has {expected}",
            hint=f"give each row one cell a column, quote cells that hold "
            f"{self._header.separator!r} or a line break, and delete titles and notes",
        )
