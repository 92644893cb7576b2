"""The checkout that agents work in, kept in step with the log."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from turning_git.errors import OperationalError
from turning_git.record.format.layout import RUN_DIR
from turning_git.store.checkouts.agent_settings.given import keep_given
from turning_git.store.checkouts.checkout import Checkout, changed_ns
from turning_git.store.checkouts.info import WorktreeInfo
from turning_git.store.checkouts.left_out import CommitComparison, Unshown
from turning_git.store.checkouts.own_commits import OwnCommits
from turning_git.store.checkouts.repair import Repairer
from turning_git.store.checkouts.snapshots import Meanwhile, Snapshot, Snapshots
from turning_git.store.durable import overwrite_sector
from turning_git.store.git import GitError, join_paths, split_paths
from turning_git.store.history import without_record
from turning_git.store.log import Log
from turning_git.store.objects.database import MissingObject
from turning_git.store.objects.trees import SUBMODULE, Entry, Tree, carry_new_objects, differences
from turning_git.store.repository import RunRefs
from turning_git.views.text import counted

_SNAPSHOT_RETRIES = 4
_MOST_BYTES_LOADED = 1 << 20


class SyncState(msgspec.Struct, frozen=True):
    """Which of the worktree's files the log has accounted for.

    After a crash this tells a person's edits, which must be kept, from code that was rejected
    and from what a gate left behind, which must not come back.
    """

    seq: int
    before: str
    after: str
    """The files are accounted for as `after` once event `seq` is in the log, else as `before`."""
    judging: str | None = None
    shown: str | None = None
    """While a gate runs: the files as they were before it, and those that it was to see."""


class Worktree:
    def __init__(self, checkout: Checkout, info: WorktreeInfo, log: Log, private: Path) -> None:
        """`private` is where its index and its SyncState are kept."""
        self.info = info
        self.path = checkout.path
        self.run_directory = checkout.path / RUN_DIR
        self.checkout = checkout
        self.log = log
        self._objects = log.objects
        never = (*info.included, *info.set_up)
        self._snapshots = Snapshots(checkout.git, private / "index", log.objects, never, info.made)
        self._sync_file = private / "ledger.json"
        self._shared_index = 0
        self.repairer = Repairer(checkout, log)

    @classmethod
    def of(cls, refs: RunRefs, info: WorktreeInfo, log: Log) -> "Worktree":
        log.own_worktree = info.path
        return cls(Checkout(refs, info.path, "work"), info, log, refs.private)

    def begin(self, seq: int, code: str) -> None:
        """Take up a worktree that has just been made."""
        self._snapshots.begin_from(self.checkout.admin / "index")
        keep_given(self.checkout, Tree(self._objects, code))
        self.settle(seq, code)

    def catch_up(self, seq: int, code: str, died_ns: int | None) -> None:
        """Finish what the last holder was doing to the files, and leave a person's edits alone."""
        self._snapshots.begin(code)
        try:
            sync = msgspec.json.decode(self._sync_file.read_bytes(), type=SyncState)
        except (FileNotFoundError, msgspec.DecodeError):
            return
        if sync.judging and self._objects.find(sync.judging) is not None:
            ended_ns = max(self.last_beat_ns(), died_ns or 0)
            ours = self.changed_before(sync.judging, ended_ns) | self._still_shown(sync)
            self._snapshots.put_back(sync.judging, ours)
        accounted = sync.after if seq >= sync.seq else sync.before
        if accounted != code and self._objects.find(accounted) is not None:
            now = Tree(self._objects, self.snapshot().tree)
            changes = differences(self._objects, accounted, code)
            stale = {path for path, old, new in changes if self._is_stale(now.get(path), old, new)}
            self._snapshots.put_back(code, stale)
        self._note(SyncState(seq, code, code))

    def snapshot(self, meanwhile: Meanwhile = None) -> Snapshot:
        """Git leaves the objects loose and unreachable, so copy them before a gc can prune them."""
        before = self._snapshots.tree
        for _ in range(_SNAPSHOT_RETRIES):
            with suppress(MissingObject, GitError):
                return self._take_and_copy(before, meanwhile)
            self._objects.drop_carried()
            self._snapshots.begin(before)
        return self._take_and_copy(before, meanwhile)

    def _take_and_copy(self, before: str, meanwhile: Meanwhile) -> Snapshot:
        self.log.packs.write()  # git must have the tree that it compares with
        snapshot = self._snapshots.take(self._forced(), meanwhile)
        if snapshot.tree != before:
            carry_new_objects(self._objects, before, snapshot.tree)
            if not self._objects.load_carried(_MOST_BYTES_LOADED):
                self.log.packs.write()
        return snapshot

    def reveal_hidden_files(self) -> list[str]:
        """Put back what a sparse checkout took off the disk, lest it be recorded as deleted."""
        if not self._is_index_touched():
            return []
        git = self.checkout.git
        rows = split_paths(git.attempt("ls-files", "-z", "-t").stdout)
        hidden = [r[2:] for r in rows if r[0] == "S" and not os.path.lexists(self.path / r[2:])]
        if not hidden:
            return []
        flags = ("--ignore-skip-worktree-bits", "-z", "--stdin")
        git.attempt("checkout-index", *flags, stdin=join_paths(hidden))
        return [f"{counted(len(hidden), 'file')} hidden by a sparse checkout had to be put back"]

    def unshown(self, work: str, files: str) -> tuple[Unshown, ...]:
        """What the commits made here since the last `settle` hold, and the tree `files` lacks."""
        never = self._snapshots.is_left_out
        return tuple(CommitComparison(self.checkout, self.log, files, never).unshown(work))

    def patch(self, old: str, new: str) -> bytes:
        self.log.packs.write()
        return self.checkout.git.patch("--binary", "--full-index", old, new)

    def changed_before(self, tree: str, instant_ns: int | None) -> set[str]:
        """The paths that differ from a tree and are untouched since an instant, if it is known."""
        changes = differences(self._objects, tree, self.snapshot().tree)
        paths = (change.path for change in changes)
        return {p for p in paths if not instant_ns or changed_ns(self.path / p) <= instant_ns}

    def reverted(self, tree: str, original: str, paths: set[str]) -> str:
        edited = Tree(self._objects, tree)
        for path, _, entry in differences(self._objects, tree, original):
            if path in paths:
                edited.set(path, entry)
        return edited.write()

    def expect(self, seq: int, before: str, files: str, *, setting_aside: bool) -> None:
        """Note, before event `seq` is committed, that it accounts for the files as they stand."""
        self._note(SyncState(seq, before, files), synced=setting_aside)

    def follow(self, commit: str) -> None:
        """Have HEAD be the recorded code's commit. Here the work branch sees to that."""

    def settle(self, seq: int, code: str) -> None:
        """Make the files the recorded code."""
        if any(path.endswith(".gitignore") for path in self._snapshots.put_back(code)):
            self._snapshots.clean()  # what only the rejected rules were hiding
        OwnCommits(self.checkout, self._objects).forget()
        index = self.checkout.admin / "index"
        self._snapshots.share_index(index)
        self._shared_index = index.stat().st_ctime_ns
        self._note(SyncState(seq, code, code))

    @contextmanager
    def judging(self, seq: int, code: str, files: str, judged: str) -> Iterator[None]:
        """Show the tree `judged` to a gate, then go back to `files`, without what it wrote."""
        self.log.packs.write()
        self._note(SyncState(seq, code, code, judging=files, shown=judged))
        try:
            self._snapshots.put_back(judged)
            yield
        finally:
            self.beat()
            self._snapshots.clean()
            self._snapshots.put_back(files)
            self._note(SyncState(seq, code, code))

    def beat(self) -> None:
        """If even the orphan guard dies, this tells the next holder roughly when."""
        with suppress(FileNotFoundError):
            os.utime(self._sync_file)

    def last_beat_ns(self) -> int:
        try:
            return self._sync_file.stat().st_mtime_ns
        except FileNotFoundError:
            return 0

    def show(self, tree: str) -> None:
        """Make the files those of a tree, without recording it."""
        self.log.packs.write()
        self._snapshots.put_back(tree)

    def adopt(self, commit: str) -> None:
        """Make the files those of somebody's commit, to be recorded as their edit."""
        self._snapshots.put_back(without_record(self._objects, self._objects.commit(commit).tree))

    def _still_shown(self, sync: SyncState) -> set[str]:
        """Whenever they were written: the git that was showing them may have outlived us."""
        if sync.shown in (None, sync.judging) or self._objects.find(sync.shown or "") is None:
            return set()
        now = Tree(self._objects, self.snapshot().tree)
        changes = differences(self._objects, sync.judging, sync.shown)
        return {path for path, _, shown in changes if now.get(path) == shown}

    def _is_index_touched(self) -> bool:
        index = self.checkout.admin / "index"
        return index.exists() and index.stat().st_ctime_ns != self._shared_index

    def _forced(self) -> list[str]:
        """Ignored files that somebody has told git to track all the same."""
        if not self._is_index_touched():
            return []
        added = ("diff-index", "--cached", "--name-only", "--diff-filter=AU", self._snapshots.tree)
        if not self.checkout.git.lookup(*added):  # far quicker than the listing
            return []
        listing = ("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
        return split_paths(self.checkout.git.attempt(*listing).stdout)

    def _is_stale(self, now: Entry | None, old: Entry | None, new: Entry | None) -> bool:
        """Whether a file is its old version, or a restoration that was cut short."""
        if now is None or now == old:
            return True
        if new is None or SUBMODULE in (now.mode, new.mode):
            return False
        return self._objects.read(new.oid).startswith(self._objects.read(now.oid))

    def _note(self, sync: SyncState, *, synced: bool = False) -> None:
        overwrite_sector(self._sync_file, msgspec.json.encode(sync), synced=synced)


class JobWorktree(Worktree):
    """A job's own copy of the code, on no branch. Nothing in it outlives the loop."""

    def __init__(self, main: Worktree, checkout: Checkout, info: WorktreeInfo, commit: str) -> None:
        super().__init__(checkout, info, main.log, checkout.private)
        self.run_directory = main.run_directory
        self.repairer = main.repairer  # branches and tags belong to the whole repository
        self._commit = commit

    def snapshot(self, meanwhile: Meanwhile = None) -> Snapshot:
        checkout = self.checkout
        checkout.path.mkdir(parents=True, exist_ok=True)
        checkout.abandon_operations()
        self.follow(self._commit)
        return super().snapshot(meanwhile)

    def follow(self, commit: str) -> None:
        self._commit = commit
        if not self.checkout.is_linked() or self.checkout.head_file() != f"{commit}\n".encode():
            self.checkout.link(commit)


class MemberWorktree(JobWorktree):
    """That of a group's member. It is kept between rounds, and has its own run directory."""

    def __init__(self, main: Worktree, checkout: Checkout, info: WorktreeInfo, commit: str) -> None:
        super().__init__(main, checkout, info, commit)
        self.run_directory = checkout.path / RUN_DIR

    def snapshot(self, meanwhile: Meanwhile = None) -> Snapshot:
        if not self.path.is_dir():  # or all its files would be recorded as deleted
            hint = "`turning resume` rebuilds it from the log"
            raise OperationalError(f"the worktree has disappeared: {self.path}", hint=hint)
        return super().snapshot(meanwhile)
