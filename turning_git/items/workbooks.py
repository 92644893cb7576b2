"""Entries from one sheet of an .xlsx workbook."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import islice
from typing import IO, Any

from turning_git.errors import nearest
from turning_git.items.entries import BadLine, ItemEntry, Wanted
from turning_git.items.extra import needing_extra
from turning_git.items.header import HEAD_LINES, HeadRow, header_in
from turning_git.items.tables import Columns
from turning_git.views.text import listed

_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')


class _Typed(str):
    """The text of a cell that the workbook holds as a number, a date or a truth value."""


def workbook_entries(file: IO[bytes], wanted: Wanted, name: str | None) -> Iterator[ItemEntry]:
    with needing_extra(".xlsx files"):
        from openpyxl import load_workbook
    with _reading():
        sheets = load_workbook(file, read_only=True, data_only=True).worksheets
        sheet = _named(sheets, name) if name else _only_fitting(sheets, wanted)
        header = _header_of(sheet, wanted)
        empty: set[tuple[int, int]] = set()
        rows = list(islice(_rows(sheet, empty), header.line, None))
        if empty:
            _require_calculated(load_workbook(file, read_only=True)[sheet.title], empty)
    columns = Columns(header)
    for line, cells in rows:
        if columns.is_data(line, cells):
            fields = columns.fields(cells)
            typed = [column for column, cell in fields.items() if isinstance(cell, _Typed)]
            yield ItemEntry(line, fields | {c: str(fields[c]) for c in typed}, typed=typed)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        # The warnings are about styles and extensions, which would be lost only by saving.
        with warnings.catch_warnings(action="ignore"):
            yield
    except BadLine:
        raise
    except Exception as error:  # openpyxl lets through whatever zip, zlib and XML raise
        cause = f"this cannot be read as an .xlsx workbook ({error})"
        raise BadLine(None, cause, hint="save it again as .xlsx, with no password") from None


def _named(sheets: list[Any], name: str) -> Any:
    by_name = {sheet.title.strip().lower(): sheet for sheet in sheets}
    if name.strip().lower() not in by_name:
        cause = f"there is no sheet {name!r}; the sheets are {_titles(sheets)}"
        raise BadLine(None, cause, hint=f"{nearest(name, by_name)}correct `sheet`")
    return by_name[name.strip().lower()]


def _only_fitting(sheets: list[Any], wanted: Wanted) -> Any:
    filled = [s for s in sheets if s.sheet_state == "visible" and any(r.names for r in _head(s))]
    if len(filled) < 2:
        return (filled or sheets)[0]
    fitting = []
    for sheet in filled:
        with suppress(BadLine):
            _header_of(sheet, wanted)
            fitting.append(sheet)
    if len(fitting) != 1:
        how_many = "more than one" if fitting else "none"
        cause = f"{how_many} of the sheets {_titles(fitting or filled)} has the columns needed"
        raise BadLine(None, cause, hint="name one under `sheet:` in the quest, or delete the rest")
    return fitting[0]


def _titles(sheets: list[Any]) -> str:
    return listed([repr(sheet.title) for sheet in sheets])


def _head(sheet: Any) -> list[HeadRow]:
    return [HeadRow(line, "", cells) for line, cells in islice(_rows(sheet, set()), HEAD_LINES)]


def _header_of(sheet: Any, wanted: Wanted) -> HeadRow:
    return header_in([_head(sheet)], wanted)


def _rows(sheet: Any, empty: set[tuple[int, int]]) -> Iterator[tuple[int, list[str]]]:
    """Adds to `empty` the cells that are in the file and yet have no value."""
    sheet.reset_dimensions()  # Some programs state a size that leaves rows out.
    for line, cells in enumerate(sheet.iter_rows(), 1):
        blank = (c for c in cells if c.value is None and c.data_type == "n" and hasattr(c, "row"))
        empty.update((cell.row, cell.column) for cell in blank)
        yield line, [_text(cell.value, cell.number_format or "") for cell in cells]


def _require_calculated(formulas: Any, empty: set[tuple[int, int]]) -> None:
    formulas.reset_dimensions()
    for cells in formulas.iter_rows():
        for cell in cells:
            if cell.data_type == "f" and (cell.row, cell.column) in empty:
                cause = f"the formula in {cell.coordinate} has never been calculated"
                raise BadLine(cell.row, cause, hint="open the workbook in a spreadsheet, and save")


def _text(value: object, number_format: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return _Typed(str(value).upper())
        case int() | float():
            return _Typed(_number(value, _LITERAL.sub("", number_format).partition(";")[0]))
        case datetime() if value.time() == time():
            return _Typed(value.date())
        case date() | time():
            return _Typed(value)
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return _Typed(f"{minutes // 60}:{minutes % 60:02}:{seconds:02}")
    return re.sub(r"(?:_x000D_|\r)\n?", "\n", str(value))


def _number(value: float, number_format: str) -> str:
    """With the zeros that the cell shows, as in 007 and 12.50, but never rounded to fit them."""
    # A spreadsheet keeps 15 digits, and what a float has beyond those is noise.
    exact = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    unit = "%" if "%" in number_format else ""
    whole, _, fraction = f"{abs(exact) * (100 if unit else 1):f}".partition(".")
    before, _, after = ("" if "E" in number_format else number_format).partition(".")
    fraction = fraction.rstrip("0").ljust(after.count("0"), "0")
    digits = whole.zfill(before.count("0")) + (f".{fraction}" if fraction else "")
    return ("-" if exact < 0 else "") + digits + unit
