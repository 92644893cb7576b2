"""Moving a run's branches and tags."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from time import sleep

from turning_git.store.durable import start_writeback, sync_directory, synced_file
from turning_git.store.git import Conversation, GitError
from turning_git.store.repository import RunRefs
from turning_git.system.files import file_stamp

_LONGEST_LOCK_SECONDS = 1.0


class RefWriter:
    def __init__(self, refs: RunRefs) -> None:
        self._refs = refs
        self._writer: Conversation | None = None
        self._last_set: dict[str, str | None] = {}
        self._draft, self._drafted = f"{refs.private}/tip", ""
        repository = refs.repository
        renamed = "reftable/tables.list" if repository.uses_reftable else refs.log_ref
        self._folders = [str(repository.common_dir / up) for up in Path(renamed).parents[:-1]]
        # A power cut can leave it linked to a branch's own file, which must not be written over.
        Path(self._draft).unlink(missing_ok=True)

    @contextmanager
    def drafting(self, tip: str) -> Iterator[None]:
        """Get a branch's next file onto the disk while the block writes its objects."""
        self._drafted = ""
        with synced_file(self._draft) as file:
            file.write(f"{tip}\n".encode())
            start_writeback(file)
            yield
        self._drafted = tip

    def advance_log(self, new: str, old: str | None) -> None:
        """Move the branch, unless anyone else has moved it from `old`."""
        ref = self._refs.log_ref
        if not (old and new == self._drafted and self._swap_in_draft(ref, old)):
            self._transact(f"update {ref} {new} {old or '0' * len(new)}\n")
        # Git syncs the ref's file but not the directory that it renames the file in.
        for folder in self._folders[:1] if old else self._folders:
            with suppress(FileNotFoundError):  # `git pack-refs` has just moved it on
                sync_directory(folder)

    def force(self, targets: Mapping[str, str | None]) -> None:
        """Set refs whatever they were; None deletes one."""
        rest = [(ref, to) for ref, to in targets.items() if not self._move_on(ref, to)]
        orders = (f"update {ref} {to}\n" if to else f"delete {ref}\n" for ref, to in rest)
        if rest:
            self._transact("".join(orders))
        self._last_set = dict(targets) or self._last_set

    def clear_stale_locks(self) -> list[Path]:
        """Remove abandoned locks on this run's own refs, which only we write.

        A `git gc` locks them too, but for an instant, so a lock that stays is not its.
        """
        refs = self._refs
        folders = (Path(refs.log_ref).parent, Path(refs.tag_prefix))
        found = (lock for f in folders for lock in _locks_in(refs.repository.common_dir / f))
        seen = {lock: file_stamp(lock) for lock in found}
        if seen:
            sleep(_LONGEST_LOCK_SECONDS)
        stale = [lock for lock, before in seen.items() if before and file_stamp(lock) == before]
        for lock in stale:
            lock.unlink(missing_ok=True)
        return stale

    def close(self) -> None:
        if self._writer:
            self._writer.close()
            self._writer = None

    def _move_on(self, ref: str, new: str | None) -> bool:
        old = self._last_set.get(ref)
        if not (old and new):
            return False
        with self.drafting(new):
            pass
        return self._swap_in_draft(ref, old)

    def _swap_in_draft(self, ref: str, old: str) -> bool:
        """Git's own steps for a branch that is a file. All else, and each error, is left to git."""
        path = f"{self._refs.repository.common_dir}/{ref}"
        lock = f"{path}.lock"
        try:
            os.link(self._draft, lock)
        except OSError:
            return False
        try:
            os.unlink(self._draft)
            with suppress(FileNotFoundError), open(path, "rb", buffering=0) as file:
                if file.read() == f"{old}\n".encode():
                    os.replace(lock, path)
                    return True
        except OSError:
            os.unlink(lock)
            raise
        os.unlink(lock)
        return False

    def _transact(self, orders: str) -> None:
        if self._writer is None:
            self._writer = self._refs.repository.git.converse("update-ref", "--no-deref", "--stdin")
        self._writer.send(f"start\n{orders}commit\n".encode())
        try:
            while self._writer.read_line() != b"commit: ok\n":
                pass
        except GitError:
            self.close()
            raise


def _locks_in(top: Path) -> Iterator[Path]:
    # Not `rglob`, which raises if `git pack-refs` removes a folder that it has just seen.
    for folder, _, names in os.walk(top):
        yield from (Path(folder, name) for name in names if name.endswith(".lock"))
