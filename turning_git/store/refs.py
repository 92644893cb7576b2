"""Moving a run's branches and tags."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from time import sleep

from turning_git.store.durable import sync_directory
from turning_git.store.git import Conversation, GitError
from turning_git.store.repository import Place

_LONGEST_LOCK_SECONDS = 1.0


class Refs:
    def __init__(self, place: Place) -> None:
        self._place = place
        self._writer: Conversation | None = None

    def advance_log(self, new: str, old: str | None) -> None:
        # Naming the tip we last saw makes git refuse if anyone else moved the branch.
        self._transact(f"update {self._place.log_ref} {new} {old or '0' * len(new)}\n")
        # Git syncs the ref's file but not the directory that it renames the file in.
        repository = self._place.repository
        name = "reftable/tables.list" if repository.uses_reftable else self._place.log_ref
        folders = Path(name).parents[:-1]
        for folder in folders[:1] if old else folders:
            with suppress(FileNotFoundError):  # `git pack-refs` has just moved it on
                sync_directory(repository.common_dir / folder)

    def force(self, targets: Mapping[str, str | None]) -> None:
        """Set refs whatever they were; None deletes one."""
        orders = (f"update {r} {to}\n" if to else f"delete {r}\n" for r, to in targets.items())
        if targets:
            self._transact("".join(orders))

    def clear_stale_locks(self) -> list[Path]:
        """Remove abandoned locks on this run's own refs, which only we write.

        A `git gc` locks them too, but for an instant, so a lock that stays is not its.
        """
        place = self._place
        folders = (Path(place.log_ref).parent, Path(place.tag_prefix))
        found = (p for f in folders for p in (place.repository.common_dir / f).rglob("*.lock"))
        seen = {lock: _identity(lock) for lock in found}
        if seen:
            sleep(_LONGEST_LOCK_SECONDS)
        stale = [lock for lock, before in seen.items() if before and _identity(lock) == before]
        for lock in stale:
            lock.unlink(missing_ok=True)
        return stale

    def close(self) -> None:
        if self._writer:
            self._writer.close()
            self._writer = None

    def _transact(self, orders: str) -> None:
        if self._writer is None:
            self._writer = self._place.repository.git.converse(
                "update-ref", "--no-deref", "--stdin"
            )
        self._writer.send(f"start\n{orders}commit\n".encode())
        try:
            while self._writer.read_line() != b"commit: ok\n":
                pass
        except GitError:
            self.close()
            raise


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns
