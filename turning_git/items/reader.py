"""The two ways in: one file that lists the items, or one file for each."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import IO

from turning_git.errors import TurningError
from turning_git.items.delimited import delimited_entries
from turning_git.items.entries import MOST_ITEMS, BadLine, ItemEntry, Wanted
from turning_git.items.identity import identified
from turning_git.items.json_values import json_entries
from turning_git.items.parquet import parquet_entries
from turning_git.items.plain_lines import is_table, line_entries
from turning_git.items.remarks import Remarks
from turning_git.items.source import LARGEST_ITEM, NotText, as_text, open_bytes, require_text
from turning_git.items.workbooks import workbook_entries
from turning_git.items.yaml_values import yaml_entries
from turning_git.record.item_formats import ListKeys, format_of
from turning_git.record.items import Item, field_key

_NARROW = "narrow the pattern under `items`"


def read_items(
    path: Path, keys: ListKeys, wanted: Wanted, warn: Callable[[str], None]
) -> list[Item]:
    if keys.id:
        wanted = Wanted([*wanted.required, keys.id], wanted.optional)
    unit = "row" if format_of(path.name, keys.format) in ("xlsx", "parquet") else "line"
    remarks = Remarks(wanted.optional)
    with naming(path, unit), open_entries(path, keys, wanted) as entries:
        items = list(identified(remarks.watching(entries), keys.id, remarks.repeats, unit))
    if not items:
        raise TurningError(f"{path} holds no items", hint="add some, or name another file")
    for remark in remarks.sentences(unit):
        warn(f"{path}: {remark}")
    return items


@contextmanager
def open_entries(
    path: Path, keys: ListKeys, wanted: Wanted, *, by_row: bool = False
) -> Iterator[Iterator[ItemEntry]]:
    """Raises BadLine, perhaps after many good entries."""
    with _decoding(keys.encoding), open_bytes(path) as file:
        yield _entries(file, path.name, keys, wanted, by_row)


@contextmanager
def naming(path: Path | str, unit: str) -> Iterator[None]:
    """Adds the file's name to a fault. Its places are counted in lines or in rows."""
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        hint = "check the path, and that the file is what its name says"
        raise TurningError(f"cannot read {path}: {cause}", hint=hint) from None
    except BadLine as error:
        place = f", {unit} {error.line}" if error.line else ""
        raise TurningError(f"{path}{place}: {error}", hint=error.hint) from None


def items_from_files(
    paths: Iterable[str], read: Callable[[str], bytes], keys: ListKeys
) -> Iterator[Item]:
    if keys.id and field_key(keys.id) != "path":
        message = f"the id of a file is its path, and cannot be {keys.id!r}"
        raise TurningError(message, hint="remove `id` from the quest")
    counted = list(islice(paths, MOST_ITEMS + 1))
    if len(counted) > MOST_ITEMS:
        raise TurningError(f"there are more than {MOST_ITEMS:,} files", hint=_NARROW)
    for path in dict.fromkeys(counted):
        yield Item(path, {"path": path, "text": _text_of(path, read, keys.encoding)})


def _entries(
    file: IO[bytes], name: str, keys: ListKeys, wanted: Wanted, by_row: bool
) -> Iterator[ItemEntry]:
    format = format_of(name, keys.format)
    if format == "xlsx":
        return workbook_entries(file, wanted, keys.sheet)
    if format == "parquet":
        return parquet_entries(file, wanted)
    text = as_text(file, keys.encoding)
    if format == "jsonl":
        return json_entries(text, wanted, keys.id)
    if format == "yaml":
        return yaml_entries(text, wanted)
    if format == "lines" and (keys.format or not is_table(text, wanted)):
        return line_entries(text, wanted)
    separator = "," if format == "csv" else "\t"
    return delimited_entries(text, wanted, separator, quotes=keys.quotes, by_row=by_row)


@contextmanager
def _decoding(encoding: str | None) -> Iterator[None]:
    """Encodings of several bytes a character do not let every bad byte through."""
    try:
        yield
    except UnicodeError:
        raise NotText(None, encoding or "utf-8") from None


def _text_of(path: str, read: Callable[[str], bytes], encoding: str | None) -> str:
    if any("\ud800" <= character <= "\udfff" for character in path):
        raise TurningError(f"the name {path!r} is not UTF-8", hint=f"rename it, or {_NARROW}")
    data = read(path)
    if len(data) > LARGEST_ITEM:
        raise TurningError(f"{path} is larger than {LARGEST_ITEM >> 20} MiB", hint=_NARROW)
    try:
        with naming(path, "line"), _decoding(encoding), as_text(BytesIO(data), encoding) as file:
            require_text(text := file.read(), 1, file.encoding)
    except TurningError as error:
        raise TurningError(str(error), hint=f"{_NARROW}, or {error.hint}") from None
    return text
