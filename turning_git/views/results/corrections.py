"""Rebuilding an answer from the cells of a table that a person may have changed."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from turning_git.errors import TurningError
from turning_git.record.results import strict_decoder
from turning_git.views.results.answers import Digits, json_text
from turning_git.views.results.cells import CUT, cell_text, is_formula, text_of
from turning_git.views.results.rewrites import is_local_date, is_rewrite
from turning_git.views.results.rows import ResultRow
from turning_git.views.results.table import answer_cell
from turning_git.views.text import one_line

_KINDS = {
    bool: "true or false",
    int: "a number",
    Digits: "a number",
    list: "a JSON list",
    dict: "a JSON object",
    str: "text",
}


class Cell(NamedTuple):
    text: str
    origin: Literal["text", "csv", "typed"]
    """Text is as it was typed. A spreadsheet may have rewritten the other two."""

    @property
    def content(self) -> str:
        """Without the apostrophe that keeps a cell from being read as a formula or a number."""
        rest = self.text[1:]
        is_guarded = self.text[:1] == "'" and (is_formula(rest) or re.fullmatch(r"\d[^']*", rest))
        return (rest if is_guarded else self.text).strip()

    def holds(self, value: object) -> bool:
        """Whether it is what became of this value, with no help from a person."""
        written = cell_text(value).strip()
        if {written, text_of(value).strip()} & {self.text.strip(), self.content}:
            return True
        if isinstance(value, list | dict):
            return _is_same_json(json_text(value), self.content)
        if isinstance(value, int) and self.content == f"{value}.0":  # as a data frame saves it
            return True
        is_loose = self.origin != "text" and not self.text.startswith("'")
        return is_loose and is_rewrite(written, self.content, typed=self.origin == "typed")


def _is_same_json(written: str, found: str) -> bool:
    try:
        return len({json.dumps(json.loads(text), sort_keys=True) for text in (written, found)}) == 1
    except (ValueError, RecursionError):
        return False


def usual_kinds(rows: Iterable[ResultRow]) -> dict[str, str]:
    """The type that each field has most often, in the answers that passed if any has it."""
    counts: Counter[tuple[bool, str, str]] = Counter()
    for row in rows:
        for field, value in row.answer.items() if isinstance(row.answer, dict) else ():
            if value is not None:
                counts[row.state == "PASS", field, _KINDS[type(value)]] += 1
    return {field: kind for _, field, kind in sorted(counts, key=lambda k: (k[0], counts[k]))}


def corrected(
    row: ResultRow, cells: Mapping[str | None, Cell], kinds: Mapping[str, str]
) -> str | None:
    """The whole answer, if the cell of any field has changed. The field None is all of it."""
    changed = {f: cell for f, cell in cells.items() if not cell.holds(answer_cell(row, f))}
    for field, cell in changed.items():
        _require_whole(field, text_of(answer_cell(row, field)), cell)
    whole = changed.pop(None, None)
    if whole and whole.content and changed:
        cause = "both the whole answer and some of its fields are changed"
        raise TurningError(cause, hint="keep one of the two corrections")
    if not changed:
        is_json_string = isinstance(row.answer, str) and row.reply == json_text(row.answer)
        return whole and (json_text(whole.content) if is_json_string else whole.content)
    answer = dict(row.answer) if isinstance(row.answer, dict) else {}
    for field, cell in changed.items():
        kind = _KINDS.get(type(answer.get(field))) or kinds.get(field or "")
        answer[field] = _value(field or "", cell.content, kind)
    return None if answer == row.answer else json_text(answer)


def _require_whole(field: str | None, written: str, cell: Cell) -> None:
    name = "the answer" if field is None else repr(one_line(field))
    if cell.content.endswith(CUT):
        cause = f"{name} was too long for a cell, so its end is missing"
        raise TurningError(cause, hint="correct it in a .jsonl table")
    if cell.origin == "csv" and is_local_date(written, cell.text):
        raise TurningError(
            f"{name} is now {one_line(cell.text)!r}, in which day and month cannot be told apart",
            hint="type it as in '2025-01-31, with the apostrophe, or use an .xlsx table",
        )


def _value(field: str, text: str, kind: str | None) -> object:
    if not text or kind == "text":
        return text or None
    try:
        source = text.lower() if text.lower() in ("true", "false", "null") else text
        value = strict_decoder(Digits).decode(source)
    except (ValueError, RecursionError):
        value = text
    if kind is None or value is None or _KINDS[type(value)] == kind:
        return value
    raise TurningError(
        f"{one_line(field)!r} must be {kind}, and {one_line(text)!r} is not",
        hint='write it as JSON does, as in 1234.5, true or ["a", "b"]',
    )
