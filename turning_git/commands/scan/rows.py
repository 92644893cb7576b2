"""Setting a quest's list, as it now is, against the items in the record."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from turning_git.errors import TurningError
from turning_git.record.items import Item, field_key
from turning_git.views.prompts.quest import task_for


class RowChanges(NamedTuple):
    new: list[Item]
    changed: dict[int, Item]
    """By turn."""
    gone: list[str]


def row_changes(known: Sequence[Item], items: Sequence[Item], *, has_ids: bool) -> RowChanges:
    turns = {item.id: turn for turn, item in enumerate(known, 1)}
    listed = {item.id for item in items}
    if not has_ids and 2 * len(listed & turns.keys()) >= len(known):
        turns |= dict(_edited_in_place(known, items))
    kept = {turns[item.id]: item for item in items if item.id in turns}
    return RowChanges(
        new=[item for item in items if item.id not in turns],
        changed={turn: item for turn, item in kept.items() if item != known[turn - 1]},
        gone=[item.id for turn, item in enumerate(known, 1) if turn not in kept],
    )


def is_correction(old: Item, new: Item, task: str) -> bool:
    """Not if the row has only gained or lost a column: nobody should pay again for that."""
    before, now = ({field_key(k): v for k, v in item.fields.items()} for item in (old, new))
    if any(before[key] != now[key] for key in before.keys() & now.keys()):
        return True
    try:
        return task_for(task, old) != task_for(task, new)
    except TurningError:  # the task has begun to use the new column
        return False


def _edited_in_place(known: Sequence[Item], items: Sequence[Item]) -> Iterator[tuple[str, int]]:
    """An id that comes from the content changes with it, so such a row is known by its place."""
    old, new = [item.id for item in known], [item.id for item in items]
    in_both = set(old) & set(new)
    for kind, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if kind == "replace" and end - start == last - first:
            for index, id_ in enumerate(new[first:last], start):
                if in_both.isdisjoint((id_, old[index])):
                    yield id_, index + 1
