"""Turning a checkout's files into a tree, and a tree back into files.

All of it goes through an index of our own, which no agent's `git add` or `--assume-unchanged`
can reach.
"""

import os
import shutil
import stat
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from turning_git.record.format.layout import LARGEST_FILE, RUN_DIR
from turning_git.store.checkouts.checkout import remove
from turning_git.store.git import Git, GitError, copy_index, join_paths, split_paths
from turning_git.store.objects.database import Objects
from turning_git.store.objects.trees import FILE, SUBMODULE, Difference, Entry, Tree, differences
from turning_git.system.files import file_stamp

_TOUCHED = ("diff-files", "-z", "--name-only", "--ignore-submodules=none")
_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")
_STAGED = ("diff-index", "-z", "--cached", "--ignore-submodules=none", "--ita-invisible-in-index")
_MOST_UNRECORDED = 40
_PLACEHOLDER = ".turning-placeholder"

Meanwhile = Callable[[], None] | None
"""Starts other work once the search for changes is over, since what follows leaves cores idle."""


@dataclass(frozen=True)
class Snapshot:
    tree: str
    unrecorded: tuple[str, ...] = ()
    """Work that is on disk but not in the tree: a path, and why."""


class Snapshots:
    def __init__(
        self,
        git: Git,
        index: Path,
        objects: Objects,
        never: Collection[str],
        made: Mapping[str, int] | None = None,
    ) -> None:
        """`never` holds the files and folders that are not code, whatever .gitignore says.

        Nor are the files in `made`, for as long as they keep that modification time.
        """
        self._made = made or {}
        self._root = git.cwd
        self._objects = objects
        self._never = {RUN_DIR, *never}
        self._index = index
        self._git = git.using(index)
        self._on_disk_only: set[str] = set()
        self._shared: tuple[object, ...] = ()
        self.tree = ""
        """The last snapshot, which is what the index holds."""

    def begin(self, tree: str) -> None:
        """Start from a known tree, keeping the file times of an earlier index if it is sound."""
        self._index.with_suffix(".lock").unlink(missing_ok=True)
        try:
            self._git.run("read-tree", "--reset", tree)
        except GitError:
            self._index.unlink(missing_ok=True)
            self._git.run("read-tree", tree)
        self.tree = tree

    def begin_from(self, index: Path) -> None:
        """Start from a copy of another index, with its file times and its sparse marks."""
        copy_index(index, self._index)
        self.tree = self._git.text("write-tree")

    def take(self, forced: Iterable[str] = (), meanwhile: Meanwhile = None) -> Snapshot:
        """`forced` names files to take although they are ignored."""
        known = Tree(self._objects, self.tree if forced else None)
        extra = [(p, True) for p in forced if not (known.get(p) or self.is_left_out(p))]
        changed = self._changed()
        if meanwhile:
            meanwhile()
        present, gone, obstacles = [], [], {}
        for path, is_new in [*changed, *extra]:
            if problem := self._obstacle(path, is_new):
                obstacles[path] = problem
            elif self._is_file(path):
                present.append(path)
            else:
                gone.append(path)
        if gone:
            self._git.run("update-index", "--force-remove", "-z", "--stdin", stdin=join_paths(gone))
        if present:
            arguments = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            self._git.run(*arguments, stdin=join_paths(present))
        if gone or present:
            self.tree = self._staged_tree()
        root = Tree(self._objects, self.tree if present else None)
        obstacles |= {path: "git refuses this name" for path in present if not root.get(path)}
        self._on_disk_only = set(obstacles)
        unrecorded = [f"{path}: {problem}" for path, problem in obstacles.items()]
        return Snapshot(self.tree, tuple(unrecorded[:_MOST_UNRECORDED]))

    def put_back(self, target: str, only: Collection[str] | None = None) -> list[str]:
        """Make the last snapshot's files, or `only` some, as in `target`. Returns their paths."""
        changes = list(differences(self._objects, self.tree, target))
        changes = [change for change in changes if only is None or change.path in only]
        if not changes:
            return []
        for change in changes:
            if change.new is None:
                self._delete(change.path)
        self._stage(changes)
        self._check_out(change.path for change in changes if change.new)
        self.tree = target if only is None else self._git.text("write-tree")
        return [change.path for change in changes]

    def clean(self) -> None:
        """Undo whatever was written since the last snapshot, without hashing any of it."""
        changed = [row for row in self._changed() if row[0] not in self._on_disk_only]
        for path, is_new in changed:
            if is_new and path not in self._made:
                self._delete(path)
        tracked = [path for path, is_new in changed if not is_new]
        placeholders = [path for path in tracked if path.endswith(_PLACEHOLDER)]
        self._stage([Difference(path, None, None) for path in placeholders])
        self._check_out(path for path in tracked if not path.endswith(_PLACEHOLDER))

    def _check_out(self, paths: Iterable[str]) -> None:
        if listing := join_paths(paths):
            self._git.run("checkout-index", "--force", "--index", "-z", "--stdin", stdin=listing)

    def share_index(self, index: Path) -> None:
        """Give agents a clean `git status`, without their git reading every file again."""
        if self._shared == (self.tree, file_stamp(self._index), file_stamp(index)):
            return
        draft = index.with_suffix(".draft")
        shutil.copy2(self._index, draft)
        index.unlink(missing_ok=True)  # a rename over a file makes ext4 write it out at once
        draft.replace(index)
        self._shared = (self.tree, file_stamp(self._index), file_stamp(index))

    def _staged_tree(self) -> str:
        """What `git write-tree` gives, in half the time: that would write the index again."""
        fields = self._git.paths(*_STAGED, self.tree)
        changes = [(row.split(), path) for row, path in zip(fields[::2], fields[1::2], strict=True)]
        root = Tree(self._objects, self.tree)
        for (_, mode, _, oid, status), path in sorted(changes, key=lambda c: c[0][-1] != "D"):
            root.set(path, None if status == "D" else Entry(mode, oid))
        return root.write()

    def _changed(self) -> list[tuple[str, bool]]:
        """Each path that may differ from the index, and whether it is new."""
        while True:
            touched, untracked = self._git.begin(*_TOUCHED), self._git.paths(*_UNTRACKED)
            rows = [(path, False) for path in split_paths(touched())]
            rows += [(path, True) for path in untracked if not self.is_left_out(path)]
            nested = [path for path, _ in rows if path.endswith("/")]
            if not nested:
                return rows
            # Git will not look inside a nested repository until the index has a file in it.
            blob = self._git.run("hash-object", "-w", "--stdin").decode().strip()
            self._stage_rows((FILE, blob, folder + _PLACEHOLDER) for folder in nested)
            if not set(nested).isdisjoint(self._git.paths(*_UNTRACKED)):
                return rows

    def is_left_out(self, path: str) -> bool:
        """Whether a new file at this path would be no part of the code."""
        pure = PurePosixPath(path)
        if "__pycache__" in pure.parts or path == ".turning":
            return True
        if path in self._made and self._is_file(path):
            return (self._root / path).lstat().st_mtime_ns == self._made[path]
        return any(str(place) in self._never for place in (pure, *pure.parents))

    def _obstacle(self, path: str, is_new: bool) -> str | None:
        file = self._root / path
        if file.is_symlink():
            return None
        if file.is_dir():
            entry = Tree(self._objects, self.tree).get(path)
            if entry and entry.mode == SUBMODULE:
                return "changed inside a submodule"
            return "git refuses this name" if path.endswith("/") else None
        if file.is_file() and not os.access(file, os.R_OK):
            return "cannot be read"
        if is_new and file.is_file() and file.stat().st_size > LARGEST_FILE:
            return f"larger than {LARGEST_FILE >> 20} MiB"
        return None

    def _is_file(self, path: str) -> bool:
        file = self._root / path
        try:
            mode = file.lstat().st_mode
        except (FileNotFoundError, NotADirectoryError):
            return False
        # A folder that has become a link takes its files with it.
        return (stat.S_ISREG(mode) or stat.S_ISLNK(mode)) and file.parent.resolve() == file.parent

    def _delete(self, path: str) -> None:
        remove(self._root / path)
        with suppress(OSError):
            for folder in Path(path).parents[:-1]:
                (self._root / folder).rmdir()

    def _stage(self, changes: Sequence[Difference]) -> None:
        nothing = ("0", "00" * self._objects.id_size)
        removals_first = sorted(changes, key=lambda change: change.new is not None)
        self._stage_rows((*(change.new or nothing), change.path) for change in removals_first)

    def _stage_rows(self, rows: Iterable[tuple[str, str, str]]) -> None:
        lines = join_paths(f"{mode} {oid}\t{path}" for mode, oid, path in rows)
        if lines:
            self._git.run("update-index", "--add", "--replace", "-z", "--index-info", stdin=lines)
