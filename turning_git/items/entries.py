"""What every reader gives, and the faults that they all report in the same words."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from turning_git.errors import nearest
from turning_git.record.items import field_key
from turning_git.views.text import listed

MOST_ITEMS = 200_000


class ItemEntry(NamedTuple):
    """An item that has no id yet, and the line on which it begins."""

    line: int
    fields: dict[str, Any]
    is_short: bool = False
    """Its row ended before the last column."""
    typed: Collection[str] = ()
    """The fields that a workbook holds as numbers, dates or truth values."""


class Wanted(NamedTuple):
    """The fields that a quest uses."""

    required: Collection[str] = ()
    optional: Collection[str] = ()


class BadLine(Exception):
    """A fault at a line or a row, counted from 1, or in the whole file."""

    def __init__(self, line: int | None, cause: str, *, hint: str) -> None:
        super().__init__(cause)
        self.line = line
        self.hint = hint


def lacking(
    line: int | None, wanted: Iterable[str], names: Collection[str], noun: str
) -> BadLine | None:
    """The fault, if one of the `wanted` is not among the `names`."""
    keys = {field_key(name) for name in names}
    missing = next((name for name in sorted(wanted) if field_key(name) not in keys), None)
    if missing is None:
        return None
    return BadLine(
        line,
        f"there is no {noun} {missing!r}; the {noun}s are {listed(list(names), most=40) or 'none'}",
        hint=f"{nearest(field_key(missing), keys)}correct the name in the quest, or add the {noun}",
    )


def entry_of(line: int, value: dict[str, Any] | str, wanted: Wanted) -> ItemEntry:
    fields = {"text": value} if isinstance(value, str) else value
    require_distinct(line, fields, "field")
    if fault := lacking(line, wanted.required, fields, "field"):
        fault.hint += '; `| default("")` in the task lets an item do without it'
        raise fault
    return ItemEntry(line, fields)


def list_among(names: Collection[str], lists: list[str], wanted: Wanted) -> str | None:
    """Which of a lone object's `lists` holds the items. None if the object is itself the item."""
    used = wanted.required or wanted.optional
    if not lists or (used and not lacking(1, used, names, "field")):
        return None
    if len(lists) > 1:
        cause = f"the items may be in any of the lists {listed(lists)}"
        raise BadLine(None, cause, hint="keep one of them, or put it in a file of its own")
    return lists[0]


def require_distinct(line: int | None, names: Iterable[str], noun: str) -> None:
    seen: dict[str, str] = {}
    for name in names:
        key = field_key(name)
        if key in seen:
            cause = f"the {noun}s {seen[key][:80]!r} and {name[:80]!r} have the same name"
            raise BadLine(line, cause, hint="rename one of them")
        seen[key] = name
