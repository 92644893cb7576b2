"""A table of results as the bytes of a file."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from io import BytesIO
from typing import Any

from turning_git.errors import TurningError
from turning_git.items.extra import needing_extra
from turning_git.views.results.answers import Digits, json_text
from turning_git.views.results.cells import cell_text, csv_row, text_of
from turning_git.views.results.table import ANSWER, RULING, Table

_MOST_COLUMNS = 16_384
_NARROWEST, _WIDEST = 12, 60
_ROWS_MEASURED = 200


def _csv(table: Table) -> bytes:
    """Without a byte-order mark, Excel does not take the file for UTF-8."""
    return "".join([csv_row(table.columns), *map(csv_row, table.rows)]).encode("utf-8-sig")


def _jsonl(table: Table) -> bytes:
    rows = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
    return "".join(f"{json_text(row)}\n" for row in rows).encode()


def _xlsx(table: Table) -> bytes:
    with needing_extra(".xlsx files"):
        from xlsxwriter import Workbook
    if len(table.columns) > _MOST_COLUMNS:
        cause = f"a sheet holds {_MOST_COLUMNS:,} columns, and this has {len(table.columns):,}"
        raise TurningError(cause, hint="export to .jsonl, or choose fewer items with --state")
    file = BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Results")
        for index in range(len(table.columns)):
            _write_column(book, sheet, table, index)
        ruling, last = table.columns.index(RULING), len(table.rows)
        choice = {"validate": "list", "source": ["approve", "reject"]}
        sheet.data_validation(1, ruling, max(last, 1), ruling, choice)
        sheet.autofilter(0, 0, last, len(table.columns) - 1)
        sheet.freeze_panes(1, 1)
    return file.getvalue()


def _write_column(book: Any, sheet: Any, table: Table, index: int) -> None:
    name, cells = table.columns[index], [cell_text(row[index]) for row in table.rows]
    # In the format `@`, what a person types stays text too.
    style = {"num_format": "@", "valign": "top", "text_wrap": True}
    is_read_back = name == RULING or name.partition(".")[0] == ANSWER
    fill = "#FFE699" if is_read_back else "#E7E6E6"
    heading = book.add_format(style | {"bold": True, "bg_color": fill})
    width = max(map(len, [name, *cells[:_ROWS_MEASURED]])) + 4
    sheet.set_column(index, index, min(max(width, _NARROWEST), _WIDEST), book.add_format(style))
    for row, text in enumerate([cell_text(name), *cells]):
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own markup, and write it into the XML as it is.
            sheet.write_rich_string(row, index, text[:1], text[1:2], text[2:])
        elif text:
            sheet.write_string(row, index, text, None if row else heading)


def _parquet(table: Table) -> bytes:
    with needing_extra("Parquet files"):
        import pyarrow
        from pyarrow import parquet
    columns = (_of_one_type([row[i] for row in table.rows]) for i in range(len(table.columns)))
    arrays = [pyarrow.array(values, kind) for values, kind in columns]
    file = BytesIO()
    parquet.write_table(pyarrow.table(arrays, names=table.columns), file)
    return file.getvalue()


def _of_one_type(values: list[Any]) -> tuple[Sequence[object], str]:
    """A column is text, unless another type holds every one of its values."""
    given = [value for value in values if value is not None]
    kinds = set(map(type, given))
    if kinds == {bool}:
        return values, "bool"
    if kinds == {int} and all(abs(number) < 1 << 63 for number in given):
        return values, "int64"
    if kinds and kinds <= {int, float, Digits} and all(map(_fits_a_float, given)):
        return [None if value is None else float(value) for value in values], "double"
    return [None if value is None else text_of(value) for value in values], "string"


def _fits_a_float(number: object) -> bool:
    return Decimal(repr(float(str(number)))) == Decimal(str(number))


WRITERS: dict[str, Callable[[Table], bytes]] = {
    ".xlsx": _xlsx,
    ".csv": _csv,
    ".jsonl": _jsonl,
    ".parquet": _parquet,
}
