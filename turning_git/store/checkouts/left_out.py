"""Changes that a worktree's own commits hold and that its files do not show."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from turning_git.store.checkouts.checkout import Checkout, changed_ns
from turning_git.store.checkouts.own_commits import Line, OwnCommits
from turning_git.store.git import join_paths, split_paths
from turning_git.store.log import Log
from turning_git.store.objects.database import Objects
from turning_git.store.objects.trees import (
    DIRECTORY,
    FILE,
    SUBMODULE,
    Difference,
    Entry,
    Tree,
    differences,
)

_EXECUTABLE = "100755"
_INDEX_ROW = re.compile(
    r"(\d+) (\w+) \d\t([^\0]*)\0  ctime: (\d+):(\d+)\n  mtime: (\d+):(\d+)\n(?:  .*\n)*"
)


class Unshown(NamedTuple):
    commit: str
    subject: str
    changes: list[Difference]


class _Staged(NamedTuple):
    """An entry of the agent's index. Its times are 0 unless git saw that content on disk."""

    entry: Entry
    ctime_ns: int
    mtime_ns: int


class CommitComparison:
    """For one look at a worktree, before anything has put its index or its files back."""

    def __init__(
        self, checkout: Checkout, log: Log, files: str, is_never_code: Callable[[str], bool]
    ) -> None:
        self._checkout, self._log, self._objects = checkout, log, log.objects
        self._files = files
        self._is_never_code = is_never_code
        self._own = OwnCommits(checkout, log.objects)

    def unshown(self, recorded: str) -> Iterator[Unshown]:
        lines = self._own.lines(recorded)
        checked_out = [commit for line in lines if line.is_checked_out for commit in line.commits]
        for line in lines:
            changes = self._not_on_disk(line)
            if line.is_checked_out:
                changes = self._never_on_disk(line, changes)
            else:  # what was picked from another branch may have been edited since
                for tree in map(self._tree_of, checked_out if changes else ()):
                    changes = [c for c in changes if not _holds(self._objects, tree, c)]
            if changes:
                subject = self._objects.commit(line.commits[0]).message.partition("\n")[0]
                yield Unshown(line.commits[0], subject[:200], changes)

    @cached_property
    def _on_disk(self) -> Tree:
        return Tree(self._objects, self._files)

    def _tree_of(self, commit: str) -> Tree:
        return Tree(self._objects, self._objects.commit(commit).tree)

    def _changes(self, newest: str, oldest: str) -> Iterator[Difference]:
        objects = self._objects
        before = [objects.commit(parent).tree for parent in objects.commit(oldest).parents[:1]]
        return differences(objects, next(iter(before), None), objects.commit(newest).tree)

    def _not_on_disk(self, line: Line) -> list[Difference]:
        return [
            change
            for change in self._changes(line.commits[0], line.commits[-1])
            if not (
                self._is_never_code(change.path) or _holds(self._objects, self._on_disk, change)
            )
        ]

    def _never_on_disk(self, line: Line, changes: list[Difference]) -> list[Difference]:
        """Leaves out whatever was simply edited again after it was committed."""
        if not changes:
            return []
        last = {c.path: oid for oid in reversed(line.commits) for c in self._changes(oid, oid)}
        made_ns = {oid: self._own.made_ns(oid) for oid in {last[c.path] for c in changes}}
        found = []
        for change in changes:
            now = self._on_disk.get(change.path)
            if not self._was_edited(change, made_ns[last[change.path]]):
                is_only_mode = now and change.new and now.oid == change.new.oid
                found.append(change._replace(old=now) if is_only_mode else change)
            elif now and change.new and self._lacks_mode(change, now):
                found.append(Difference(change.path, now, Entry(change.new.mode, now.oid)))
        return found

    def _was_edited(self, change: Difference, committed_ns: int) -> bool:
        path, _, new = change
        file, staged = self._checkout.path / path, self._index.get(path)
        if new is None and staged is None and path in self._ignored:
            return False  # `git rm --cached`, of a file that other programs go on writing
        if new and staged and staged.entry == new:
            if staged.mtime_ns:
                return True
            if not (os.path.lexists(file) or self._own.was_reset):
                return False
        return changed_ns(file) >= committed_ns

    def _lacks_mode(self, change: Difference, now: Entry) -> bool:
        """Whether the commit made a file executable, or not so, and no `chmod` took that back."""
        path, old, new = change
        staged = self._index.get(path)
        if not (new and staged and {new.mode, now.mode} == {FILE, _EXECUTABLE}):
            return False
        if staged.entry.mode != new.mode or new.mode == (old.mode if old else FILE):
            return False
        stat = (self._checkout.path / path).lstat()
        had_chmod = stat.st_mtime_ns == staged.mtime_ns and stat.st_ctime_ns != staged.ctime_ns
        git_ignores_modes = bool(stat.st_mode & 0o100) != (now.mode == _EXECUTABLE)
        return git_ignores_modes or not had_chmod

    @cached_property
    def _index(self) -> dict[str, _Staged]:
        listing = self._checkout.git.attempt("ls-files", "-z", "--stage", "--debug").stdout
        return {
            path: _Staged(Entry(mode, oid), int(c) * 10**9 + int(c_ns), int(m) * 10**9 + int(m_ns))
            for mode, oid, path, c, c_ns, m, m_ns in _INDEX_ROW.findall(os.fsdecode(listing))
        }

    @cached_property
    def _ignored(self) -> set[str]:
        """Of the files that are code, those which the agent's git now ignores."""
        git = self._checkout.git
        self._log.packs.write()  # git must have the tree that it lists
        listing = git.attempt("ls-tree", "-r", "-z", "--name-only", self._files).stdout
        untracked = join_paths(path for path in split_paths(listing) if path not in self._index)
        return set(
            split_paths(git.attempt("check-ignore", "-z", "--stdin", stdin=untracked).stdout)
        )


def holds_all(objects: Objects, code: str, before: str, after: str) -> bool:
    """Whether the code has every change between two trees."""
    tree = Tree(objects, code)
    return all(_holds(objects, tree, change) for change in differences(objects, before, after))


def holds_patch(checkout: Checkout, log: Log, code: str, patch: bytes) -> bool:
    """Stricter, but needs only the record: taking the patch out and in again changes nothing."""
    log.packs.write()
    with TemporaryDirectory() as folder:
        git = checkout.git.using(Path(folder, "index"))
        git.run("read-tree", code)
        for direction in (["--reverse"], []):
            flags = ("--cached", "--whitespace=nowarn", *direction)
            if git.attempt("apply", *flags, stdin=patch).returncode:
                return False
        return git.text("write-tree") == code


def _holds(objects: Objects, tree: Tree, change: Difference) -> bool:
    """Whether a tree has a change, perhaps among others to the same file."""
    path, old, new = change
    now = tree.get(path)
    if now and now.mode == DIRECTORY:
        return new is None or new.mode == SUBMODULE  # a nested repository is recorded as files
    if now == new or now is None or new is None:
        return now == new
    if now.mode != new.mode and new.mode != (old.mode if old else FILE):
        return False
    if new.oid in (now.oid, old and old.oid):
        return True
    if SUBMODULE in (now.mode, new.mode, old and old.mode):
        return False
    was, wanted, has = (
        Counter(objects.read(entry.oid).splitlines() if entry else ()) for entry in (old, new, now)
    )
    gained, lost = wanted - was, was - wanted
    return (
        bool(gained or lost)
        and all(has[line] >= wanted[line] for line in gained)
        and all(has[line] <= wanted[line] for line in lost)
    )
