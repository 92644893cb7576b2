"""The two ways in: one file that lists the items, or one file for each."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TextIO

from turning_git.errors import TurningError
from turning_git.items.entries import MOST_ITEMS, BadLine, ItemEntry
from turning_git.items.identity import identified
from turning_git.items.json_values import json_entries
from turning_git.items.source import LARGEST_ITEM, lines_of, open_text
from turning_git.items.tables import table_entries
from turning_git.record.item_formats import Format
from turning_git.record.items import Item, field_key
from turning_git.system.files import decode

_NARROW = "narrow the pattern under `items`"


def read_items(
    path: Path, format: Format, id_field: str | None, wanted: Collection[str]
) -> Iterator[Item]:
    """`wanted` names the fields that the quest uses. A fault may come after many good items."""
    needed = {*wanted, id_field} if id_field else set(wanted)
    try:
        with open_text(path) as file:
            items = identified(_entries(file, format, id_field, needed), id_field)
            if (first := next(items, None)) is None:
                raise TurningError(f"{path} holds no items", hint="add some, or name another file")
            yield first
            yield from items
    except OSError as error:
        hint = "check the path under `items`"
        raise TurningError(f"cannot read {path}: {error.strerror}", hint=hint) from None
    except BadLine as error:
        raise TurningError(f"{path}, line {error.line}: {error}", hint=error.hint) from None


def items_from_files(
    paths: Iterable[str], read: Callable[[str], bytes], id_field: str | None
) -> Iterator[Item]:
    if id_field and field_key(id_field) != "path":
        message = f"the id of a file is its path, and cannot be {id_field!r}"
        raise TurningError(message, hint="remove `id` from the quest")
    counted = list(islice(paths, MOST_ITEMS + 1))
    if len(counted) > MOST_ITEMS:
        raise TurningError(f"there are more than {MOST_ITEMS:,} files", hint=_NARROW)
    for path in dict.fromkeys(counted):
        yield Item(path, {"path": path, "text": _text_of(path, read)})


def _entries(
    file: TextIO, format: Format, id_field: str | None, needed: Collection[str]
) -> Iterator[ItemEntry]:
    match format:
        case "csv" | "tsv":
            return table_entries(file, needed, "," if format == "csv" else "\t")
        case "jsonl":
            return json_entries(file, needed, id_field)
        case "lines":
            return _line_entries(file, needed)
    raise ValueError("the files of a glob are read by items_from_files")


def _line_entries(file: TextIO, needed: Collection[str]) -> Iterator[ItemEntry]:
    if others := sorted(name for name in needed if field_key(name) != "text"):
        cause = f"there is no field {others[0]!r}; plain lines have only `text`"
        raise BadLine(1, cause, hint="use item.text, or add `format: csv` if this is a table")
    for number, line in enumerate(lines_of(file), 1):
        if text := line.strip():
            yield ItemEntry(number, {"text": text})


def _text_of(path: str, read: Callable[[str], bytes]) -> str:
    if any("\ud800" <= character <= "\udfff" for character in path):
        raise TurningError(f"the name {path!r} is not UTF-8", hint=f"rename it, or {_NARROW}")
    data = read(path)
    if len(data) > LARGEST_ITEM:
        raise TurningError(f"{path} is larger than {LARGEST_ITEM >> 20} MiB", hint=_NARROW)
    if b"\0" in data:
        raise TurningError(f"{path} is not UTF-8 text", hint=f"save it as UTF-8, or {_NARROW}")
    return decode(data, path)
