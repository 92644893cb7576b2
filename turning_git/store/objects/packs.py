"""A run's own packs: a small one for each flush, merged as they pile up.

A pack has a `.keep` file until the next merge. That stops a `git gc --prune=now` from deleting
it just before the branch moves, and stops it from counting towards an automatic gc.
"""

import hashlib
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from turning_git.store.durable import start_writeback, sync_directory, synced_file
from turning_git.store.git import GitError
from turning_git.store.objects.database import MissingObject, NewObject, Objects
from turning_git.store.objects.multi_pack_index import indexed_packs
from turning_git.store.objects.pack_format import ids_in, write_pack
from turning_git.store.repository import RunRefs

_MOST_KEPT = 64
_MOST_MERGED = 8
_MOST_OBJECTS_IN_SMALL = 200
_MOST_BYTES_IN_SMALL = 1 << 20
_MOST_BYTES_HELD = 4 << 20


class Packs:
    """A pack goes by its path without the suffix."""

    def __init__(self, refs: RunRefs, objects: Objects) -> None:
        self._objects = objects
        self._repository = refs.repository
        self._prefix = f"turning-{hashlib.sha256(refs.run.encode()).hexdigest()[:12]}"
        self._folder = self._repository.common_dir / "objects" / "pack"
        self._drafts = self._folder.parent / self._prefix
        self._kept_packs = 0
        self._kept_ids: set[str] = set()
        self._small: list[str] = []
        self._held: dict[str, NewObject] = {}
        """What is in the small packs, so that merging them reads nothing back."""
        self._held_bytes = 0

    @property
    def crowded(self) -> bool:
        return self._kept_packs >= _MOST_KEPT or self._held_bytes >= _MOST_BYTES_HELD

    def write(self) -> None:
        """Put the new objects on disk, durably."""
        new = {oid: each for oid, each in self._objects.new.items() if oid not in self._kept_ids}
        size = sum(len(each.data or b"") for each in new.values())
        if len(new) > _MOST_OBJECTS_IN_SMALL or size > _MOST_BYTES_IN_SMALL:
            self._write(new, "merged")
        elif new:
            self._small.append(self._write(new, "small"))
            self._held |= new
            self._held_bytes += _size(self._small[-1])
        self._kept_ids.update(new)
        self._objects.new.clear()

    def tidy(self) -> None:
        """Merge the small packs. If that fails they stay as they are, which is only slower."""
        with suppress(GitError, OSError, MissingObject):
            if self._small:
                self._replace(self._small, self._write(self._held, "merged"))
            self._have_git_merge(self._ours("small"), "--no-reuse-object")  # left by a crash
            # Merging a pack that has to stay would only copy it.
            merged = sorted(set(self._ours("merged")) - indexed_packs(self._folder), key=_size)
            if len(merged) > _MOST_MERGED:
                self._have_git_merge(_similar_in_size(merged), "--window=0")
            self._sweep()
        shutil.rmtree(self._drafts, ignore_errors=True)
        self._kept_ids, self._small, self._held = set(), [], {}
        self._kept_packs = self._held_bytes = 0

    def _write(self, objects: Mapping[str, NewObject], size: str) -> str:
        # Each path's versions together and newest first, so that the others are deltas of it.
        order = sorted(objects.items(), key=lambda row: (row[1].kind, row[1].path))[::-1]
        read = self._objects.read
        rows = ((oid, kind, read(oid) if data is None else data) for oid, (kind, data, _) in order)
        draft, hash_name = self._draft("new"), self._repository.hash_name
        with synced_file(f"{draft}.idx") as index, synced_file(f"{draft}.pack") as pack:
            checksum, table = write_pack(pack, hash_name, len(order), rows, compact=size != "small")
            start_writeback(pack)
            index.write(table)
            start_writeback(index)
        return self._install(draft, f"{size}-{checksum}")

    def _draft(self, name: str) -> str:
        if not self._kept_packs:
            self._folder.mkdir(exist_ok=True)
            self._drafts.mkdir(exist_ok=True)
        return f"{self._drafts}/{name}"

    def _install(self, draft: str, name: str) -> str:
        pack = f"{self._folder}/{self._prefix}-{name}"
        try:  # Git never reads it, and a second name is cheaper than a new file.
            os.link(f"{draft}.idx", f"{pack}.keep")
        except OSError:
            open(f"{pack}.keep", "ab").close()
        # Git finds a pack by its index, so that comes last.
        for suffix in (".pack", ".idx"):
            os.replace(draft + suffix, pack + suffix)
        sync_directory(self._folder)
        self._kept_packs += 1
        return pack

    def _have_git_merge(self, packs: list[str], option: str) -> None:
        if not packs:
            return
        indexes = (Path(f"{pack}.idx").read_bytes() for pack in packs)
        listing = b"".join(ids_in(index, self._objects.id_size) for index in indexes)
        git = self._repository.git.configured("pack.packSizeLimit=0", "pack.indexVersion=2")
        command = ("pack-objects", "-q", "--delta-base-offset", "--threads=1", option)
        draft = self._draft("git")
        checksum = git.run(*command, draft, stdin=listing).decode().strip()
        self._replace(packs, self._install(f"{draft}-{checksum}", f"merged-{checksum}"))

    def _replace(self, packs: list[str], merged: str) -> None:
        """`merged` is kept until the sweep, or a gc might think its objects safe in the others."""
        indexed = indexed_packs(self._folder)
        for pack in set(packs) - {merged}:
            # A pack that the multi-pack-index names is for git to remove.
            for suffix in (".keep",) if pack in indexed else (".idx", ".pack", ".keep"):
                with suppress(FileNotFoundError):
                    os.unlink(pack + suffix)

    def _ours(self, size: str) -> list[str]:
        """A small pack without its `.keep` has been handed over to git."""
        suffix = ".keep" if size == "small" else ".idx"
        found = self._folder.glob(f"{self._prefix}-{size}-*{suffix}")
        return [str(path.with_suffix("")) for path in found if path.with_suffix(".idx").exists()]

    def _sweep(self) -> None:
        """Let go of our packs, and remove what a crash left of one that was coming or going."""
        for path in self._folder.glob(f"{self._prefix}-*"):
            if path.suffix == ".keep" or not path.with_suffix(".idx").exists():
                path.unlink(missing_ok=True)


def _size(pack: str) -> int:
    return os.stat(f"{pack}.pack").st_size


def _similar_in_size(smallest_first: list[str]) -> list[str]:
    """Leave out the packs that dwarf the rest, so that each byte is rewritten only a few times."""
    packs = list(smallest_first)
    while len(packs) > 2 and _size(packs[-1]) > sum(map(_size, packs[:-1])):
        packs.pop()
    return packs
