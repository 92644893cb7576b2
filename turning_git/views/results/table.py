"""Rows of results laid out in columns. The names of the columns are data, and not wording."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from turning_git.record.items import field_key
from turning_git.views.results.rows import ResultRow

ID, ANSWER, RULING, VERSION = "id", "answer", "ruling", "version"
FIELD = f"{ANSWER}."
"""Begins the name of a column that holds one field of the answer."""
_OURS = (ID, ANSWER, "outcome", "why", RULING, "state", "tries", VERSION)


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[object]]
    """JSON values. None is an empty cell."""


def table_of(rows: Sequence[ResultRow]) -> Table:
    inputs, answers = _input_columns(rows), answer_columns(rows)
    columns = [ID, *inputs.values(), *answers, *_OURS[2:]]
    return Table(columns, [_cells(row, inputs, answers) for row in rows])


def answer_columns(rows: Iterable[ResultRow]) -> dict[str, str | None]:
    """Each column's name, and its field. None stands for an answer that is no JSON object."""
    fields: dict[str | None, None] = {}
    for row in rows:
        if row.reply:
            fields |= dict.fromkeys(row.answer if isinstance(row.answer, dict) else [None])
    taken: set[str] = set()
    return {_unused(ANSWER if f is None else FIELD + f, taken): f for f in fields or [None]}


def answer_cell(row: ResultRow, field: str | None) -> object:
    if isinstance(row.answer, dict):
        return row.answer.get(field)
    return row.answer if field is None and row.reply else None


def _cells(row: ResultRow, inputs: Iterable[str], answers: dict[str, str | None]) -> list[object]:
    fields = {field_key(name): value for name, value in row.item.fields.items()}
    return [
        row.item.id,
        *map(fields.get, inputs),
        *(answer_cell(row, field) for field in answers.values()),
        *(row.in_words, row.why, "", row.state, row.tries, row.version),
    ]


def _input_columns(rows: Sequence[ResultRow]) -> dict[str, str]:
    """By the key of each field, the name of its column."""
    names: dict[str, str] = {}
    for name in dict.fromkeys(name for row in rows for name in row.item.fields):
        names.setdefault(field_key(name), name)
    if ID in names and all(str(row.item.fields.get(names[ID])) == row.item.id for row in rows):
        del names[ID]
    taken: set[str] = set()
    return {
        key: _unused(f"input.{name}" if _is_reserved(key) else name, taken)
        for key, name in names.items()
    }


def _is_reserved(key: str) -> bool:
    return not key or key in _OURS or key.startswith(FIELD)


def _unused(name: str, taken: set[str]) -> str:
    """Names that differ only in letter case would be one column to whoever reads the table."""
    candidate, number = name, 1
    while field_key(candidate) in taken:
        number += 1
        candidate = f"{name}.{number}"
    taken.add(field_key(candidate))
    return candidate
