"""Telling the format of a quest's items from their name."""

import re
from posixpath import splitext
from typing import Literal

from turning_git.errors import TurningError

Format = Literal["csv", "tsv", "jsonl", "lines", "glob"]

_BY_SUFFIX: dict[str, Format] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".txt": "lines",
}
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
SAVE_AS_CSV = 'save the sheet as "CSV UTF-8", and name that file under `items`'


def format_of(items: str, override: Format | None = None) -> Format:
    if override:
        return override
    if re.search(r"[*?]|/$", items):
        return "glob"
    suffix = splitext(items)[1].lower()
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix in _WORKBOOKS:
        raise TurningError(f"{items} is a workbook, not text", hint=SAVE_AS_CSV)
    # Brackets count last, because "sales [final].csv" is a name and no pattern.
    if re.search(r"[\[{]", items):
        return "glob"
    raise TurningError(
        f"the name {items!r} does not tell what format the items are in",
        hint="add `format:` with csv, tsv, jsonl or lines, or with glob for one item a file",
    )
