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


class BadLine(Exception):
    """A fault at a line, counted from 1. The caller adds the file's name."""

    def __init__(self, line: int, cause: str, *, hint: str) -> None:
        super().__init__(cause)
        self.line = line
        self.hint = hint


def lacking(line: int, wanted: Iterable[str], names: Collection[str], noun: str) -> BadLine | None:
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


def require_distinct(line: int, names: Iterable[str], noun: str) -> None:
    seen: dict[str, str] = {}
    for name in names:
        key = field_key(name)
        if key in seen:
            cause = f"the {noun}s {seen[key][:80]!r} and {name[:80]!r} have the same name"
            raise BadLine(line, cause, hint="rename one of them")
        seen[key] = name
