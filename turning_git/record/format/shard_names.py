"""The names of the runs that a quest's items are dealt out to."""

import re
from collections.abc import Iterable

_SHARD = re.compile(r"(.+)\.([1-9][0-9]{0,4})-of-([1-9][0-9]{0,4})")


def shard_names(quest: str, count: int) -> list[str]:
    return [f"{quest}.{n}-of-{count}" for n in range(1, count + 1)] if count > 1 else [quest]


def quest_of(run: str) -> str | None:
    found = _SHARD.fullmatch(run)
    return found[1] if found else None


def shard_count(quest: str, runs: Iterable[str]) -> int | None:
    matches = filter(None, map(_SHARD.fullmatch, runs))
    return max((int(found[3]) for found in matches if found[1] == quest), default=None)
