"""Giving entries their ids, and keeping one of each."""

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256

from turning_git.items.entries import MOST_ITEMS, BadLine, ItemEntry
from turning_git.items.source import LARGEST_ITEM, too_large
from turning_git.record.items import Item, field_key, field_named

_HASH_DIGITS = 12
_LONGEST_ID = 1000
_OTHER_IDS = "or remove `id` from the quest, so that ids come from the content"
_ENCODER = json.JSONEncoder(sort_keys=True, ensure_ascii=False)


def identified(
    entries: Iterable[ItemEntry], id_field: str | None, repeats: list[int], unit: str
) -> Iterator[Item]:
    """Adds to `repeats` the place of each entry that is the same as an earlier one."""
    seen: dict[str, tuple[int, bytes]] = {}
    for entry in entries:
        digest = _digest(entry)
        item_id = _given_id(entry, id_field) if id_field else digest.hex()[:_HASH_DIGITS]
        if item_id in seen:
            line, earlier = seen[item_id]
            if earlier != digest:
                cause = f"the id {item_id!r} is also on {unit} {line}, with other content"
                raise BadLine(entry.line, cause, hint=f"give each item its own id, {_OTHER_IDS}")
            repeats.append(entry.line)
            continue
        if len(seen) == MOST_ITEMS:
            cause = f"there are more than {MOST_ITEMS:,} items"
            raise BadLine(entry.line, cause, hint="split them among several quests")
        seen[item_id] = entry.line, digest
        yield Item(item_id, entry.fields)


def _digest(entry: ItemEntry) -> bytes:
    """Recorded ids depend on this form: change it, and a new scan adds every item again."""
    content = {field_key(name): value for name, value in entry.fields.items() if value != ""}
    try:
        data = _ENCODER.encode(content).encode()
    except (UnicodeEncodeError, RecursionError):
        cause = "this item has half of a surrogate pair, or nests too deeply"
        raise BadLine(entry.line, cause, hint="correct the item") from None
    # Escapes make the JSON longer than the text, so it only tells when to measure.
    if len(data) > LARGEST_ITEM and _size(entry) > LARGEST_ITEM:
        raise too_large(entry.line)
    return sha256(data).digest()


def _size(entry: ItemEntry) -> int:
    return sum(len(str(value).encode()) for value in entry.fields.values())


def _given_id(entry: ItemEntry, id_field: str) -> str:
    value = entry.fields.get(field_named(id_field, entry.fields) or id_field)
    item_id = "" if value is None else " ".join(str(value).split())
    if not item_id:
        problem = "is blank"
    elif isinstance(value, bool | list | dict):
        problem = "is neither text nor a number"
    elif len(item_id) > _LONGEST_ID:
        problem = f"is longer than {_LONGEST_ID:,} characters"
    elif min(item_id) < " ":
        problem = "has a control character in it"
    else:
        return item_id
    raise BadLine(entry.line, f"the id, {id_field!r}, {problem}", hint=f"correct it, {_OTHER_IDS}")
