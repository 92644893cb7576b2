"""A sharded quest: one run for each share of the items."""

from collections.abc import Sequence
from functools import cache
from heapq import heapify, heapreplace
from pathlib import Path

from msgspec.structs import replace

from turning_git.commands.scan.create import read_quest, scan_items
from turning_git.commands.start.options import Options
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import is_live, read_run
from turning_git.errors import OperationalError, TurningError
from turning_git.fleet.clone.fetch import join
from turning_git.fleet.hand_over import runs_on
from turning_git.record.format.shard_names import shard_count, shard_names
from turning_git.record.items import Item
from turning_git.store.remote.remote import Remote
from turning_git.store.repository import RunRefs
from turning_git.views.text import counted


def scan_shards(
    path: Path, shards: int | None, remote: Remote, options: Options, reporter: Reporter
) -> tuple[str, list[RunRefs], int]:
    """Returns the quest's name, its runs, and how many items were added to them."""
    repository, reporter = remote.repository, _Once(reporter)
    file, name, items = read_quest(path, options, repository, reporter)
    theirs = runs_on(remote)
    names = {*theirs, *repository.run_tips()}
    before = 1 if name in names else shard_count(name, names)
    if before and shards not in (before, None):
        raise TurningError(
            f"the quest {name!r} has {counted(before, 'shard')}",
            hint="leave out --shards, or choose another --name",
        )
    all_refs = [RunRefs(repository, run) for run in shard_names(name, before or shards or 1)]
    for refs in (refs for refs in all_refs if refs.run in theirs):
        join(refs, remote, theirs[refs.run])
    held = [read_run(refs).state.items if refs.run in names else [] for refs in all_refs]
    shares = _dealt(items, held)
    _require_fit(all_refs, held, shares)
    if len(all_refs) > 1 and file.export:
        reporter.warn(f"shards keep no export file; `turning export {name}` prints all the items")
        file = replace(file, export=None)
    added, listed = 0, {item.id: item for item in items}
    for refs, old, new in zip(all_refs, held, shares, strict=True):
        if new or not (old or refs.run in names):
            still_listed = [listed[item.id] for item in old if item.id in listed]
            added += scan_items(refs, path, file, [*still_listed, *new], options, reporter)
    return name, all_refs, added


def _dealt(items: Sequence[Item], held: Sequence[Sequence[Item]]) -> list[list[Item]]:
    """Each new item goes to the first of the shards that have the fewest."""
    known = {item.id for share in held for item in share}
    sizes = [(len(share), shard) for shard, share in enumerate(held)]
    heapify(sizes)
    shares: list[list[Item]] = [[] for _ in held]
    for item in (item for item in items if item.id not in known):
        size, shard = sizes[0]
        shares[shard].append(item)
        heapreplace(sizes, (size + 1, shard))
    return shares


def _require_fit(
    all_refs: Sequence[RunRefs], held: Sequence[Sequence[Item]], shares: Sequence[Sequence[Item]]
) -> None:
    total = sum(map(len, [*held, *shares]))
    if total < len(all_refs) and len(all_refs) > 1:
        raise TurningError(
            f"{counted(total, 'item')} cannot fill {len(all_refs)} shards",
            hint="use fewer --shards",
        )
    for refs, share in zip(all_refs, shares, strict=True):
        if share and is_live(refs):
            raise OperationalError(
                f"run {refs.run!r} is under way, so it cannot take new items",
                hint="`turning wait` for the quest, or `turning pause` it, then scan again",
            )


class _Once(Reporter):
    """Every shard would say the same."""

    def __init__(self, reporter: Reporter) -> None:
        self._note_once, self._warn_once = cache(reporter.note), cache(reporter.warn)

    def note(self, text: str) -> None:
        self._note_once(text)

    def warn(self, text: str) -> None:
        self._warn_once(text)
