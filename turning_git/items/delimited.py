"""Entries from CSV and TSV. A row whose cells may have slipped is refused, never mended."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TextIO

from turning_git.items.entries import BadLine, ItemEntry, Wanted
from turning_git.items.header import HEAD_LINES, HeadRow, find_header
from turning_git.items.source import LARGEST_ITEM, lines_of, too_large
from turning_git.items.tables import Columns
from turning_git.record.items import field_key
from turning_git.views.text import counted

_NO_QUOTES = "add `quotes: no` to the quest if a quotation mark is only text in this file"


def delimited_entries(
    file: TextIO, wanted: Wanted, usual_separator: str, *, quotes: bool | None, by_row: bool
) -> Iterator[ItemEntry]:
    """With `by_row`, places are numbered as a spreadsheet does, and not by line."""
    csv.field_size_limit(LARGEST_ITEM)
    lines = lines_of(file)
    head = list(islice(lines, HEAD_LINES))
    header = find_header(head, wanted, usual_separator, quotes=quotes is not False)
    columns = Columns(header)
    fit = _Fit(header, columns.names, wanted)
    rows = _rows(chain(head[header.line - 1 :], lines), header, _is_padded(header, head), quotes)
    for row, (line, cells) in enumerate(islice(rows, 1, None), header.line + 1):
        place = row if by_row else line
        if columns.is_data(place, cells):
            fit.require(place, cells)
            yield ItemEntry(place, columns.fields(cells), len(cells) < len(columns.names))


def _is_padded(header: HeadRow, head: list[str]) -> bool:
    """Whether spaces are layout, as in a table typed `id, text` or `id | text`."""
    _, *rest = head[header.line - 1].rstrip().rstrip(header.separator).split(header.separator)
    return bool(rest) and all(cell.startswith(" ") for cell in rest)


def _rows(
    lines: Iterable[str], header: HeadRow, padded: bool, quotes: bool | None
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        lines,
        delimiter=header.separator,
        skipinitialspace=padded,
        strict=True,
        quoting=csv.QUOTE_NONE if quotes is False else csv.QUOTE_MINIMAL,
    )
    line = header.line
    try:
        for cells in reader:
            last = header.line + reader.line_num - 1
            if last > line and quotes is None and _may_be_several_rows(cells, header):
                raise BadLine(
                    line,
                    f"a quotation mark here and one on line {last} make one row of what may be "
                    f"{last - line + 1}",
                    hint=f"{_NO_QUOTES}, or `quotes: yes` if they enclose one cell",
                )
            yield line, [cell.strip(" ") for cell in cells] if padded else cells
            line = last + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_large(line) from None
        is_open = "end of data" in str(error)
        cause = "a quote is never closed" if is_open else "a cell goes on after its closing quote"
        hint = f'put the whole cell in quotes, and write each quote inside as ""; or {_NO_QUOTES}'
        raise BadLine(line, cause, hint=hint) from None


def _may_be_several_rows(cells: list[str], header: HeadRow) -> bool:
    """CSV has one rule for quotes. With tabs, some programs follow it and others know none."""
    if header.separator != "\t":
        return False
    lines, width = "\t".join(cells).split("\n"), len(header.cells)
    is_swallowed = width == 1 or any("\t" in cell and "\n" in cell for cell in cells)
    return is_swallowed and sum(line.count("\t") >= width - 2 for line in lines) > 1


class _Fit:
    def __init__(self, header: HeadRow, names: list[str], wanted: Wanted) -> None:
        self._header = header
        self._width = len(names)
        self._first_row: tuple[int, int] | None = None
        # One cell alone may be a note, or the rest of the line above, unless it is all that counts.
        needs_only_first = set(map(field_key, wanted.required)) <= {field_key(names[0])}
        self._fewest = 1 if needs_only_first else min(2, self._width)

    def require(self, line: int, cells: list[str]) -> None:
        if len(cells) < self._fewest or "".join(cells[self._width :]).strip():
            header = f"the header on line {self._header.line}"
            raise self._misfit(line, len(cells), header, self._width)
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
