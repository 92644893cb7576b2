"""A run's own packs: a small one for each flush, merged as they pile up.

A small pack has a `.keep` file for as long as it lives. That stops a `git gc --prune=now` from
deleting it just before the branch moves, and stops it from counting towards an automatic gc.
"""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path

from turning_git.store.durable import sync_directory, write_synced
from turning_git.store.git import GitError
from turning_git.store.objects import Objects
from turning_git.store.pack_format import ids_in, write_pack
from turning_git.store.repository import Place

_MOST_SMALL = 64
_MOST_SMALL_BYTES = 16 << 20
_MOST_MERGED = 8


class Packs:
    def __init__(self, place: Place, objects: Objects) -> None:
        self._objects = objects
        self._repository = place.repository
        self._prefix = f"turning-{hashlib.sha256(place.run.encode()).hexdigest()[:12]}"
        self._folder = self._repository.common_dir / "objects" / "pack"
        self._drafts = self._folder.parent / self._prefix
        self._paths: dict[str, str] = {}
        self._small = self._small_bytes = 0

    @property
    def crowded(self) -> bool:
        return self._small >= _MOST_SMALL or self._small_bytes >= _MOST_SMALL_BYTES

    def write(self) -> None:
        """Put the new objects on disk, durably."""
        objects = self._objects
        for oid in objects.new.keys() & self._paths.keys():  # already in a kept pack
            del objects.new[oid]
        if not objects.new:
            return
        self._drafts.mkdir(exist_ok=True)
        draft = self._drafts / "small"
        with draft.with_suffix(".pack").open("wb") as file:
            hash_name = self._repository.hash_name
            checksum, index = write_pack(file, hash_name, len(objects.new), objects.contents())
            file.flush()
            os.fsync(file.fileno())
            self._small_bytes += file.tell()
        write_synced(draft.with_suffix(".idx"), index)
        self._install(draft, f"small-{checksum}")
        self._paths.update((oid, new.path) for oid, new in objects.new.items())
        objects.new.clear()
        self._small += 1

    def tidy(self) -> None:
        """Merge the small packs. If that fails they stay as they are, which is only slower."""
        with suppress(GitError, OSError):
            self._merge(self._ours("small"), "--no-reuse-object", "--window=3")
            merged = sorted(self._ours("merged"), key=_size)
            if len(merged) > _MOST_MERGED:
                self._merge(_similar_in_size(merged))
            self._sweep()
        shutil.rmtree(self._drafts, ignore_errors=True)
        self._paths.clear()
        self._small = self._small_bytes = 0

    def _install(self, draft: Path, name: str) -> Path:
        pack = self._folder / f"{self._prefix}-{name}"
        self._folder.mkdir(exist_ok=True)
        pack.with_suffix(".keep").touch()
        # Git finds a pack by its index, so that comes last.
        for suffix in (".pack", ".idx"):
            draft.with_suffix(suffix).replace(pack.with_suffix(suffix))
        sync_directory(self._folder)
        return pack

    def _merge(self, packs: list[Path], *options: str) -> None:
        if not packs:
            return
        indexes = (pack.with_suffix(".idx").read_bytes() for pack in reversed(packs))
        ids = (oid for index in indexes for oid in ids_in(index, self._objects.id_size))
        hints = ((oid, self._paths.get(oid, "").replace("\n", "")[-200:]) for oid in ids)
        listing = "".join(f"{oid} {path}\n" for oid, path in hints)
        self._drafts.mkdir(exist_ok=True)
        git = self._repository.git.configured("pack.packSizeLimit=0", "pack.indexVersion=2")
        command = ("pack-objects", "-q", "--delta-base-offset", "--threads=1", *options)
        checksum = git.run(*command, str(self._drafts / "m"), stdin=os.fsencode(listing)).decode()
        name = checksum.strip()
        merged = self._install(self._drafts / f"m-{name}", f"merged-{name}")
        for pack in packs:
            if pack != merged:
                self._remove(pack)
        # A gc that saw both it and the kept packs would have thought its objects safe in them.
        merged.with_suffix(".keep").unlink()

    def _remove(self, pack: Path) -> None:
        index = self._folder / "multi-pack-index"
        if index.exists() and index.stat().st_mtime >= pack.with_suffix(".pack").stat().st_mtime:
            # That index may name the pack, so leave it for git to remove.
            pack.with_suffix(".keep").unlink(missing_ok=True)
            return
        for suffix in (".idx", ".pack", ".keep"):
            pack.with_suffix(suffix).unlink(missing_ok=True)

    def _ours(self, kind: str) -> list[Path]:
        """Oldest first. A small pack without its `.keep` has been handed over to git."""
        suffix = ".keep" if kind == "small" else ".idx"
        found = [
            path.with_suffix("") for path in self._folder.glob(f"{self._prefix}-{kind}-*{suffix}")
        ]
        whole = [pack for pack in found if pack.with_suffix(".idx").exists()]
        return sorted(whole, key=lambda pack: pack.with_suffix(".idx").stat().st_mtime_ns)

    def _sweep(self) -> None:
        """Remove what a crash left of a pack that was being installed or removed."""
        for path in self._folder.glob(f"{self._prefix}-*"):
            if path.suffix == ".keep" or not path.with_suffix(".idx").exists():
                path.unlink(missing_ok=True)


def _size(pack: Path) -> int:
    return pack.with_suffix(".pack").stat().st_size


def _similar_in_size(smallest_first: list[Path]) -> list[Path]:
    """Leave out the packs that dwarf the rest, so that each byte is rewritten only a few times."""
    packs = list(smallest_first)
    while len(packs) > 2 and _size(packs[-1]) > sum(map(_size, packs[:-1])):
        packs.pop()
    return packs
