"""The checkout that agents work in, kept in step with the log."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from turning_git.errors import OperationalError
from turning_git.store.checkout import Checkout
from turning_git.store.durable import replace_file
from turning_git.store.git import GitError
from turning_git.store.home import Home
from turning_git.store.log import Log, moved_branch
from turning_git.store.objects import MissingObject
from turning_git.store.repository import Place
from turning_git.store.snapshots import Snapshot, Snapshots
from turning_git.store.surroundings import Surroundings
from turning_git.store.trees import SUBMODULE, Entry, Tree, carry_new_objects, differences

_MOST_FOLDED = 50
_SNAPSHOT_RETRIES = 4


class Ledger(msgspec.Struct, frozen=True):
    """Which of the worktree's files the log has accounted for.

    After a crash this tells a person's edits, which must be kept, from code that was rejected
    and from a gate's droppings, which must not come back.
    """

    seq: int
    before: str
    after: str
    """The files are accounted for as `after` once event `seq` is in the log, else as `before`."""
    judging: str | None = None


class Worktree:
    def __init__(self, place: Place, home: Home, log: Log) -> None:
        self.home = home
        self.path = home.path
        self.checkout = Checkout(place, home.path, "work")
        self._place = place
        self._log = log
        self._objects = log.objects
        never = (*home.included, *home.set_up)
        self._snapshots = Snapshots(self.checkout.git, place.private / "index", log.objects, never)
        self._ledger = place.private / "ledger.json"
        self._surroundings: Surroundings | None = None
        log.own_worktree = home.path

    def begin(self, seq: int, code: str) -> None:
        """Take up a worktree that has just been made."""
        self._snapshots.begin_from(self.checkout.admin / "index")
        self.settle(seq, code)

    def catch_up(self, seq: int, code: str, died_ns: int | None) -> None:
        """Finish what the last holder was doing to the files, and leave a person's edits alone."""
        self._snapshots.begin(code)
        try:
            ledger = msgspec.json.decode(self._ledger.read_bytes(), type=Ledger)
        except (FileNotFoundError, msgspec.DecodeError):
            return
        if ledger.judging and self._objects.find(ledger.judging) is not None:
            ended_ns = max(self._ledger.stat().st_mtime_ns, died_ns or 0)
            self._snapshots.put_back(ledger.judging, self.changed_before(ledger.judging, ended_ns))
        accounted = ledger.after if seq >= ledger.seq else ledger.before
        if accounted != code and self._objects.find(accounted) is not None:
            now = Tree(self._objects, self.snapshot().tree)
            changes = differences(self._objects, accounted, code)
            stale = {path for path, old, new in changes if self._is_stale(now.get(path), old, new)}
            self._snapshots.put_back(code, stale)
        self._note(Ledger(seq, code, code))

    def snapshot(self) -> Snapshot:
        """Git leaves the objects loose and unreachable, so pack them before a gc can prune them."""
        before = self._snapshots.tree
        for _ in range(_SNAPSHOT_RETRIES):
            with suppress(MissingObject, GitError):
                return self._take_and_pack(before)
            self._objects.drop_carried()
            self._snapshots.begin(before)
        return self._take_and_pack(before)

    def _take_and_pack(self, before: str) -> Snapshot:
        snapshot = self._snapshots.take()
        if snapshot.tree != before:
            carry_new_objects(self._objects, before, snapshot.tree)
            self._log.packs.write()
        return snapshot

    def patch(self, old: str, new: str) -> bytes:
        self._log.packs.write()
        return self.checkout.git.run("diff-tree", "-p", "--binary", "--full-index", old, new)

    def changed_before(self, tree: str, instant_ns: int | None) -> set[str]:
        """The paths that differ from a tree and are untouched since an instant, if it is known."""
        changes = differences(self._objects, tree, self.snapshot().tree)
        return {
            c.path
            for c in changes
            if not instant_ns or _changed_ns(self.path / c.path) <= instant_ns
        }

    def reverted(self, tree: str, original: str, paths: set[str]) -> str:
        edited = Tree(self._objects, tree)
        for path, _, entry in differences(self._objects, tree, original):
            if path in paths:
                edited.set(path, entry)
        return edited.write()

    def expect(self, seq: int, before: str, files: str, *, setting_aside: bool) -> None:
        """Note, before event `seq` is committed, that it accounts for the files as they stand."""
        self._note(Ledger(seq, before, files), synced=setting_aside)

    def settle(self, seq: int, code: str) -> None:
        """Make the files the recorded code."""
        self._snapshots.put_back(code)
        self._snapshots.share_index(self.checkout.admin / "index")
        self._note(Ledger(seq, code, code))

    @contextmanager
    def judging(self, seq: int, code: str, files: str, judged: str) -> Iterator[None]:
        """Show the tree `judged` to a gate, then go back to `files`, without its droppings."""
        self._note(Ledger(seq, code, code, judging=files))
        try:
            self._snapshots.put_back(judged)
            yield
        finally:
            os.utime(self._ledger)
            self._snapshots.clean()
            self._snapshots.put_back(files)
            self._note(Ledger(seq, code, code))

    def relink(self) -> list[str]:
        if not self.path.is_dir():
            hint = "`turning resume` rebuilds it from the log"
            raise OperationalError(f"the worktree has disappeared: {self.path}", hint=hint)
        notes = []
        if left := set(self.checkout.abandon_operations()) - {"AUTO_MERGE"}:
            notes.append(f"cleared what git had left in the worktree: {', '.join(sorted(left))}")
        if not self.checkout.is_linked():
            self.checkout.link(self._place.work_ref)
            notes.append("the worktree's .git link was disturbed; it has been put back")
        return notes

    def repair(self, work: str) -> tuple[list[str], list[str]]:
        """Undo what was done to HEAD, the branches and the link.

        Returns what to tell the user, and the subjects of any commits that were made here.
        """
        checkout, place = self.checkout, self._place
        notes = self.relink()
        try:
            now = Surroundings.of(place, checkout.git)
        except GitError:  # HEAD is not even a name
            checkout.link(place.work_ref)
            notes.append("the worktree's HEAD was damaged; it has been put back")
            now = Surroundings.of(place, checkout.git)
        subjects = []
        if now.head != place.work_ref or now.refs.get(place.work_ref) != work:
            subjects = self._commits_beyond(work)
            notes += self._put_back_head(now, work, made_commits=bool(subjects))
        if now.refs.get(place.log_ref, "") != self._log.published:
            self._log.refs.force({place.log_ref: self._log.published})
            notes.append(moved_branch(place.log_ref, now.refs.get(place.log_ref)))
        if self._surroundings:
            notes += now.changes_since(self._surroundings, checkout.git)
        self._surroundings = now
        return notes, subjects

    def refs(self) -> dict[str, str]:
        """The repository's branches and tags as the last repair found them."""
        return self._surroundings.refs if self._surroundings else {}

    def _commits_beyond(self, work: str) -> list[str]:
        ours = (f"^{work}", f"^{self._log.tip}")
        older = self._surroundings.refs.values() if self._surroundings else ()
        revisions = ("HEAD", self._place.work_ref, *ours, *(f"^{oid}" for oid in older))
        listing = self.checkout.git.attempt(
            *("log", "--ignore-missing", "--reverse", f"-{_MOST_FOLDED}", "--format=%s", "--stdin"),
            stdin="\n".join(revisions).encode() + b"\n",
        )
        return [line[:200] for line in listing.stdout.decode(errors="replace").split("\n") if line]

    def _put_back_head(self, now: Surroundings, work: str, *, made_commits: bool) -> list[str]:
        branch, notes = self._place.work_ref, []
        if now.refs.get(branch) != work:
            self._log.derive(branch, work)
            self._log.flush()
            folded = (
                f"commits made in the worktree (up to {now.refs.get(branch)}) are folded into one"
            )
            notes.append(folded if made_commits else moved_branch(branch, now.refs.get(branch)))
        if now.head != branch:
            self.checkout.link(branch)
            notes.append(f"HEAD was moved to {now.head or 'no branch'}; it has been put back")
        return notes

    def _is_stale(self, now: Entry | None, old: Entry | None, new: Entry | None) -> bool:
        """Whether a file is its old version, or a restoration that was cut short."""
        if now is None or now == old:
            return True
        if new is None or SUBMODULE in (now.mode, new.mode):
            return False
        return self._objects.read(new.oid).startswith(self._objects.read(now.oid))

    def _note(self, ledger: Ledger, *, synced: bool = False) -> None:
        replace_file(self._ledger, msgspec.json.encode(ledger), synced=synced)


def _changed_ns(path: Path) -> int:
    """When a path was last changed; for one that is gone, when its folder was."""
    return next(p for p in (path, *path.parents) if os.path.lexists(p)).lstat().st_ctime_ns
