"""The four columns that `export` prints. Each function gives one whole record, and its line end."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from turning_git.views.results.answers import json_text, value_of
from turning_git.views.results.cells import in_quotes, is_formula
from turning_git.views.results.rows import ResultRow
from turning_git.views.text import plain


class Row(NamedTuple):
    id: str
    state: str
    tries: int
    result: str


def json_line(row: Row) -> str:
    return json_text(row._asdict() | {"result": value_of(row.result)}) + "\n"


def csv_header() -> str:
    return ",".join(Row._fields) + "\n"


def csv_line(row: Row) -> str:
    value = value_of(row.result)
    result = value if isinstance(value, str) else json_text(value)
    return f"{_cell(row.id)},{_cell(row.state)},{row.tries},{_cell(result)}\n"


def _cell(text: str) -> str:
    return in_quotes(("'" if is_formula(text) else "") + plain(text))


def exported(rows: Iterable[ResultRow], *, csv: bool) -> Iterator[str]:
    yield from [csv_header()] if csv else []
    yield from (item_line(row, csv=csv) for row in rows)


def item_line(result: ResultRow, *, csv: bool) -> str:
    row = Row(result.item.id, result.state, result.tries, result.reply)
    return csv_line(row) if csv else json_line(row)
