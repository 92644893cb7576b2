"""Values as the text of cells, which no spreadsheet will run."""

import re
from collections.abc import Iterable

from turning_git.views.results.answers import json_text
from turning_git.views.text import plain

LONGEST_CELL = 32_767
"""Excel's limit, in UTF-16 units."""
CUT = "…[cut]"
_FORMULA = re.compile(r"[\s\u200b-\u200f\u2060\ufeff]*?[=+\-@\t\r＝＋－＠]")
_NEGATIVE = re.compile(r"-[0-9]+(?:[.,][0-9]+)*")


def text_of(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json_text(value)


def cell_text(value: object) -> str:
    """As a spreadsheet can hold it."""
    text = plain(text_of(value)).replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")
    units = text.encode("utf-16-le")
    if len(units) < 2 * LONGEST_CELL:  # One is left for an apostrophe.
        return text
    return units[: 2 * (LONGEST_CELL - len(CUT) - 1)].decode("utf-16-le", "ignore") + CUT


def is_formula(text: str) -> bool:
    return bool(_FORMULA.match(text))


def in_quotes(text: str) -> str:
    """Every cell of a CSV file is, as a spreadsheet may also split at semicolons and tabs."""
    return '"' + text.replace('"', '""') + '"'


def csv_row(values: Iterable[object]) -> str:
    return ",".join(in_quotes(_guarded(cell_text(value))) for value in values) + "\r\n"


def _guarded(text: str) -> str:
    return f"'{text}" if is_formula(text) and not _NEGATIVE.fullmatch(text) else text
