"""Writing a log branch: commits are built in memory, then made durable together."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol

from turning_git.errors import OperationalError
from turning_git.record.format.layout import RUN_DIR
from turning_git.store.checkouts.info import find_worktree
from turning_git.store.git import GitError
from turning_git.store.objects.database import Objects, Signature
from turning_git.store.objects.packs import Packs
from turning_git.store.objects.refs import RefWriter
from turning_git.store.objects.trees import FILE, Entry, Tree, carry_new_objects
from turning_git.store.repository import RunRefs

_HEAVY_BYTES = 8 << 20
_RETRIES = 3
_NOBODY = Signature("turning", "turning@turning.invalid", "2000-01-01T00:00:00Z")


class Lease(Protocol):
    """The right to extend a log that is on a remote too."""

    def advance(self, new: str) -> None:
        """Push a new tip, or raise."""

    def check(self) -> None:
        """Called while the loop waits. Raises if the run must be let go."""


class Log:
    def __init__(
        self,
        refs: RunRefs,
        objects: Objects,
        start: str,
        *,
        exists: bool,
        warn: Callable[[str], None],
    ) -> None:
        """`start` is the branch's tip, or the commit to start it from if it does not exist."""
        self.objects = objects
        self.tip = start
        self.ref_writer = RefWriter(refs)
        self.packs = Packs(refs, objects)
        self.own_worktree = Path(info.worktree) if (info := find_worktree(refs)) else None
        self.lease: Lease | None = None
        """Set for a shared run, whose events count only once they are pushed."""
        self._refs = refs
        self._warn = warn
        self.published = start if exists else None
        self._derived: dict[str, str | None] = {}
        self._root = Tree(objects, objects.commit(start).tree)
        self._staged_bytes = 0
        self._recent: dict[str, bytes] = {}

    def read(self, path: str) -> bytes:
        """A file of the record as the newest commit has it; empty if it is not there."""
        if path not in self._recent:
            entry = self._root.get(f"{RUN_DIR}/{path}")
            self._recent[path] = self.objects.read(entry.oid) if entry else b""
        return self._recent[path]

    def change_code(self, old: str, new: str) -> None:
        """The next commit carries this code."""
        carry_new_objects(self.objects, old, new)
        record = self._root.get(RUN_DIR)
        self._root = Tree(self.objects, new)
        self._root.set(RUN_DIR, record)

    def put(self, files: Mapping[str, bytes]) -> dict[str, str]:
        """The next commit carries these files. Returns the blob of each that this changes."""
        changed = {}
        for path, data in files.items():
            blob = self.objects.add("blob", data, path.rpartition("/")[2])
            if self._root.set(f"{RUN_DIR}/{path}", Entry(FILE, blob)):
                changed[path] = blob
            self._staged_bytes += len(data)
            if path in self._recent:
                self._recent[path] = data
        return changed

    def commit(self, author: Signature, message: str, merged: str | None = None) -> str:
        self.tip = self.objects.add_commit(self._root.write(), self.tip, author, message, merged)
        return self.tip

    def scratch_commit(self, tree: str, parent: str | None = None) -> str:
        """On no branch, for git commands that take only a commit."""
        commit = self.unwritten_commit(tree, parent)
        self.packs.write()
        return commit

    def unwritten_commit(self, tree: str, parent: str | None = None) -> str:
        """The same, for our own reading: git does not have it before the next flush."""
        return self.objects.add_commit(tree, parent, _NOBODY, "scratch\n")

    def spill(self) -> None:
        """Move staged objects out of memory if there are many. They count only from the flush."""
        if self._staged_bytes > _HEAVY_BYTES:
            self._write_objects()

    def derive(self, ref: str, target: str | None) -> None:
        """Set the work branch or a tag once the commits that call for it are safe."""
        self._derived[ref] = target

    def flush(self) -> None:
        """Objects first and the branch last, so that a crash never leaves half an event."""
        if self.tip == self.published:
            self._write_objects()
        else:
            with self.ref_writer.drafting(self.tip):
                self._write_objects()
            self.require_not_checked_out(self._refs.log_ref)
            if self.lease:
                self.lease.advance(self.tip)
            self._retrying(lambda: self.ref_writer.advance_log(self.tip, self.published))
            self.published = self.tip
        if self._refs.work_ref in self._derived:
            self.require_not_checked_out(self._refs.work_ref)
        self._retrying(lambda: self.ref_writer.force(self._derived))
        self._derived.clear()
        if self.packs.crowded:
            self.tidy()

    def tidy(self) -> None:
        self.packs.tidy()
        # These two hold every pack that they have seen open.
        self.ref_writer.close()
        self.objects.close()
        self._recent.clear()
        if not self.objects.new:
            self._root = Tree(self.objects, self._root.write())

    def require_not_checked_out(self, ref: str) -> None:
        """Moving a branch under someone's feet would change their HEAD and their `git status`."""
        for checkout in self._refs.repository.checkouts_of(ref, besides=self.own_worktree):
            raise OperationalError(
                f"halted: {ref.removeprefix('refs/heads/')} is checked out in {checkout}",
                hint="switch to another branch there, then run `turning resume`",
            )

    def _write_objects(self) -> None:
        self.packs.write()
        self._staged_bytes = 0

    def _retrying(self, move: Callable[[], None]) -> None:
        """Even with nothing to mend, since `git pack-refs` can fail a move and leave no trace.

        It holds locks for a while, and a git that is already running can miss what it has packed.
        """
        for _ in range(_RETRIES):
            try:
                move()
                return
            except GitError:
                self._mend()
        move()

    def _mend(self) -> None:
        """We hold the run's lock, so whoever else touched its refs was not a coordinator."""
        for lock in self.ref_writer.clear_stale_locks():
            self._warn(f"removed a stale lock: {lock}")
        ref = self._refs.log_ref
        found = self._refs.targets().get(ref)
        if self.published and found != self.published:
            self.ref_writer.force({ref: self.published})
            self._warn(moved_branch(ref, found))


def moved_branch(ref: str, found: str | None) -> str:
    name = ref.removeprefix("refs/heads/").removeprefix("refs/tags/")
    return f"{name} was {f'moved to {found}' if found else 'deleted'}; it has been put back"
