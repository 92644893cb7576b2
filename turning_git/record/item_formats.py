"""Telling the format of a quest's items from their name, and the keys that say how to read them."""

import re
from posixpath import splitext
from typing import Literal

from msgspec import Struct

from turning_git.errors import TurningError

Format = Literal["csv", "tsv", "jsonl", "yaml", "xlsx", "parquet", "lines", "glob"]

_BY_SUFFIX: dict[str, Format] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".yaml": "yaml",
    ".yml": "yaml",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".parquet": "parquet",
    ".txt": "lines",
}
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
# A comma within braces belongs to its pattern.
_BETWEEN_PATTERNS = re.compile(r"\s*,(?![^{}]*\})\s*|\s+(?=[`'\"]?!)")


class ListKeys(Struct, frozen=True, kw_only=True):
    """Only what the quest's file says. `format_of` gives the format in force."""

    id: str | None = None
    format: Format | None = None
    sheet: str | None = None
    encoding: str | None = None
    quotes: bool | None = None


def format_of(items: str, override: Format | None = None) -> Format:
    if override:
        return override
    if re.search(r"[*?]|/$|[\s,]!\S", items):
        return "glob"
    suffix, names = _suffix_of(items), patterns_in(items)
    if len(names) > 1 and all(_suffix_of(name) in _BY_SUFFIX for name in names):
        hint = "join them into one, or add `format: glob` for one item a file"
        raise TurningError("`items` names several lists, and a quest has one", hint=hint)
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix in _OTHER_WORKBOOKS:
        cause = f"{items} is a workbook of a kind that cannot be read"
        raise TurningError(cause, hint='save it as .xlsx, or as "CSV UTF-8"')
    # Brackets and commas count last, because "sales [final].csv" is a name and no pattern.
    if re.search(r"[\[{,]", items):
        return "glob"
    raise TurningError(
        f"the name {items!r} does not tell what format the items are in",
        hint="add `format:` with csv, tsv, jsonl, yaml, xlsx, parquet or lines, "
        "or with glob for one item a file",
    )


def patterns_in(items: str) -> list[str]:
    return [pattern.strip("`'\"") for pattern in _BETWEEN_PATTERNS.split(items) if pattern]


def _suffix_of(name: str) -> str:
    return splitext(name.lower().removesuffix(".gz"))[1]
