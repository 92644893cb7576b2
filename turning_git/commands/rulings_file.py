"""Reading a table of results back, with the rulings and corrections that a person made in it."""

import re
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from turning_git.errors import TurningError, nearest
from turning_git.items.entries import BadLine, ItemEntry, Wanted
from turning_git.items.reader import naming, open_entries
from turning_git.items.source import NotText
from turning_git.record.item_formats import ListKeys, format_of
from turning_git.record.items import field_key
from turning_git.record.state import State
from turning_git.views.results.cells import text_of
from turning_git.views.results.corrections import Cell, corrected, usual_kinds
from turning_git.views.results.rows import ResultRow, result_row, result_rows
from turning_git.views.results.table import ANSWER, FIELD, ID, RULING, VERSION, answer_columns
from turning_git.views.text import one_line

_SUFFIXES = (".xlsx", ".csv", ".tsv", ".jsonl", ".parquet")
_WORDS = {"approve": True, "approved": True, "reject": False, "rejected": False}
_EXPORT_AGAIN = "make a new table with `turning export --out FILE`"
_ABSENT = Cell("", "text")


@dataclass(frozen=True)
class FileRuling:
    row: int
    """As the spreadsheet numbers it."""
    item: str
    approved: bool
    answer: str | None
    """The whole corrected answer, if a person changed it."""


def read_rulings(path: Path, state: State) -> list[FileRuling]:
    """One for each row that has a ruling, unless an earlier reading has carried it out."""
    if path.suffix.lower() not in _SUFFIXES:
        hint = f"save it as one of {', '.join(_SUFFIXES)}"
        raise TurningError(f"{path} is not a kind of table that can be read", hint=hint)
    results, rulings = _Results(state), dict[str, FileRuling]()
    is_csv = path.suffix.lower() in (".csv", ".tsv")
    with naming(path, "row"):
        for entry in _entries(path):
            try:
                ruling = results.ruling_in(entry, is_csv=is_csv)
            except TurningError as error:
                raise BadLine(entry.line, str(error), hint=error.hint) from None
            if ruling and (first := rulings.setdefault(ruling.item, ruling)) is not ruling:
                cause = f"item {ruling.item!r} also has a ruling in row {first.row}"
                raise BadLine(entry.line, cause, hint="keep one of the two")
    return list(rulings.values())


def _entries(path: Path) -> list[ItemEntry]:
    keys = ListKeys(format=format_of(f"table{path.suffix}"), quotes=True)
    try:
        with open_entries(path, keys, Wanted([ID, RULING]), by_row=True) as entries:
            return list(entries)
    except NotText as error:
        raise BadLine(None, str(error), hint='save it as .xlsx, or as "CSV UTF-8"') from None
    except BadLine as error:
        hint = f"keep one table with the columns `{ID}` and `{RULING}`, or {_EXPORT_AGAIN}"
        raise BadLine(error.line, str(error), hint=hint) from None


class _Results:
    """What the table is compared with."""

    def __init__(self, state: State) -> None:
        rows = result_rows([state])
        self._state = state
        self._turns = {item.id: turn for turn, item in enumerate(state.items, 1)}
        self._fields = [field for field in answer_columns(rows).values() if field is not None]
        self._kinds = usual_kinds(rows)

    def ruling_in(self, entry: ItemEntry, *, is_csv: bool) -> FileRuling | None:
        cells = {name: _cell(entry, name, is_csv) for name in entry.fields}
        by_key = {field_key(name): cell for name, cell in cells.items()}
        version = by_key.get(VERSION, _ABSENT).content.lower()
        approved, row = _approval(by_key[RULING]), self._row(by_key[ID], version)
        is_current = row is not None and version in ("", row.version)
        if approved is None:
            if row and is_current and self._correction(row, cells) is not None:
                cause = f"the answer of item {row.item.id!r} is changed, but it has no ruling"
                raise TurningError(cause, hint="write `approve` beside it, or undo the change")
            return None
        if row is None:
            cause = f"run {self._state.run!r} has no item {one_line(by_key[ID].text)!r}"
            raise TurningError(cause, hint=f"restore the row's id, or {_EXPORT_AGAIN}")
        answer = self._correction(row, cells) if approved else None
        if is_current:
            return FileRuling(entry.line, row.item.id, approved, answer)
        if approved and answer is None and row.state == "PASS":
            return None
        cause = f"the table is stale: item {row.item.id!r} has been answered or judged again"
        raise TurningError(cause, hint=f"clear this row's ruling, or {_EXPORT_AGAIN}")

    def _row(self, id_cell: Cell, version: str) -> ResultRow | None:
        """A spreadsheet may have made 7 of the id 007, so the version is asked first."""
        named = re.match(r"v(\d{1,9})-", version)
        turn: int | None = int(named[1]) if named else 0
        items = self._state.items
        if not (turn and turn <= len(items) and id_cell.holds(items[turn - 1].id)):
            turn = self._turns.get(id_cell.text) or self._turns.get(id_cell.content)
        return result_row(self._state, turn) if turn else None

    def _correction(self, row: ResultRow, cells: dict[str, Cell]) -> str | None:
        by_key = {field_key(name): cell for name, cell in cells.items()}
        if {"result", "tries"} <= by_key.keys() and VERSION not in by_key:
            # The four columns of `export --csv`, with a column of rulings added.
            return None if by_key["result"].holds(row.answer) else by_key["result"].content
        names = [name for name in cells if field_key(name).partition(".")[0] == ANSWER]
        return corrected(row, {self._field(name): cells[name] for name in names}, self._kinds)

    def _field(self, column: str) -> str | None:
        name = column[len(FIELD) :]
        # Of the columns whose names differ only in letter case, the later ones end in a number.
        exact = (f for f in (name, re.sub(r"\.\d+$", "", name)) if f in self._fields)
        loose = (f for f in self._fields if field_key(f) == field_key(name))
        return next(chain(exact, loose), name or None)


def _cell(entry: ItemEntry, column: str, is_csv: bool) -> Cell:
    value = entry.fields[column]
    is_typed = column in entry.typed or isinstance(value, float)
    return Cell(text_of(value), "typed" if is_typed else "csv" if is_csv else "text")


def _approval(cell: Cell) -> bool | None:
    word = cell.content.lower().rstrip(".")
    if cell.content and word not in _WORDS:
        hint = f"{nearest(word, ('approve', 'reject'))}write `approve` or `reject`, or nothing"
        raise TurningError(f"{one_line(cell.content)!r} is not a ruling", hint=hint)
    return _WORDS.get(word)
