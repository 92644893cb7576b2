"""Setting a quest's list, as it now is, against the items in the record."""

import json
from collections import Counter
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
    if not has_ids:
        former = with_other_columns(known, items)
        listed = [former.get(item.id, item.id) for item in items]
        if 2 * len(turns.keys() & listed) >= len(known):
            turns |= dict(_edited_in_place([item.id for item in known], listed))
        turns |= {new: turns[old] for new, old in former.items()}
    kept = {turns[item.id]: item for item in items if item.id in turns}
    return RowChanges(
        new=[item for item in items if item.id not in turns],
        changed={turn: item for turn, item in kept.items() if item != known[turn - 1]},
        gone=[item.id for turn, item in enumerate(known, 1) if turn not in kept],
    )


def with_other_columns(known: Sequence[Item], items: Sequence[Item]) -> dict[str, str]:
    """By its new id, the old id of each row that is the same in the columns of both lists."""
    before, now = (
        {field_key(name) for name in {name for item in rows for name in item.fields}}
        for rows in (known, items)
    )
    shared = before & now
    if not shared:
        return {}

    def values(item: Item) -> str:
        cells = {key: v for name, v in item.fields.items() if (key := field_key(name)) in shared}
        return json.dumps(cells, sort_keys=True)

    in_both = {item.id for item in known} & {item.id for item in items}
    old = {item.id: values(item) for item in known if item.id not in in_both}
    # Where those columns do not tell two rows apart, neither's answer can be handed on.
    counts = Counter(old.values())
    ids = {row: id_ for id_, row in old.items() if counts[row] == 1}
    new = ((item.id, values(item)) for item in items if item.id not in in_both)
    return {id_: ids.pop(row) for id_, row in new if row in ids}


def is_correction(old: Item, new: Item, task: str) -> bool:
    """Not if the row has only gained or lost a column: nobody should pay again for that."""
    before, now = ({field_key(k): v for k, v in item.fields.items()} for item in (old, new))
    if any(before[key] != now[key] for key in before.keys() & now.keys()):
        return True
    try:
        return task_for(task, old) != task_for(task, new)
    except TurningError:  # the task has begun to use the new column
        return False


def _edited_in_place(old: list[str], new: list[str]) -> Iterator[tuple[str, int]]:
    """An id that comes from the content changes with it, so such a row is known by its place."""
    in_both = set(old) & set(new)
    for kind, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if kind == "replace" and end - start == last - first:
            for index, id_ in enumerate(new[first:last], start):
                if in_both.isdisjoint((id_, old[index])):
                    yield id_, index + 1
