"""A linked worktree of the user's repository.

Its few administrative files (see gitrepository-layout(5)) are written here, not by `git worktree
add`, which copies the user's sparse cone, trips over a second one running beside it, and cannot
adopt a directory that still has work in it.
"""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from turning_git.store.durable import replace_file
from turning_git.store.git import Git
from turning_git.store.repository import RUN_MARKER, RunRefs
from turning_git.system.files import write_file

_MOST_TRIES = 5
_UNFINISHED_OPERATIONS = (
    "AUTO_MERGE",
    "BISECT_LOG",
    "BISECT_START",
    "CHERRY_PICK_HEAD",
    "HEAD.lock",
    "MERGE_HEAD",
    "MERGE_MSG",
    "REVERT_HEAD",
    "config.worktree",
    "index.lock",
    "info",
    "rebase-apply",
    "rebase-merge",
    "sequencer",
)


class Checkout:
    def __init__(self, refs: RunRefs, path: Path, purpose: str) -> None:
        self.refs = refs
        self.path = path
        self.purpose = purpose
        self.admin = refs.repository.common_dir / "worktrees" / f"turning.{purpose}.{refs.run}"
        self.private = refs.private / f"{purpose}.private"
        """For files that no agent should reach and that go when the checkout does."""
        self.git: Git = refs.repository.git.within(self.admin, path)

    def create(self, commit: str, branch: str | None = None) -> None:
        self.delete()
        for folder in (self.private, self.path):
            _make_folder(folder)
        self.link(branch or commit)
        self.git.run("read-tree", "--reset", "-u", commit)

    def is_linked(self) -> bool:
        expected = {self.admin / name: text for name, text in self._pointers().items()}
        expected[self.path / ".git"] = f"gitdir: {self.admin}\n"
        present = (self.admin / "HEAD", self.admin / RUN_MARKER, *expected)
        return all(path.is_file() and not path.is_symlink() for path in present) and all(
            path.read_bytes() == os.fsencode(text) for path, text in expected.items()
        )

    def head_file(self) -> bytes:
        return (self.admin / "HEAD").read_bytes()

    def link(self, head: str) -> None:
        """Tie the directory to the repository and point HEAD at a branch or a commit."""
        repository = self.refs.repository
        on_branch = head.startswith("refs/")
        content = f"ref: {head}" if on_branch else head
        if repository.uses_reftable:
            content = "ref: refs/heads/.invalid"  # the real value is in the table
        files = {
            "HEAD": f"{content}\n",
            RUN_MARKER: f"{self.refs.run}\n{repository.checkout}",
            **self._pointers(),
        }
        remove(self.path / ".git")
        write_file(self.path / ".git", os.fsencode(f"gitdir: {self.admin}\n"))
        # `git worktree prune` deletes a folder that is not yet whole, so a new one is moved in.
        folder = self.admin if self.admin.is_dir() else self.refs.private / self.admin.name
        for name in ("refs", "reftable") if repository.uses_reftable else ("refs",):
            (folder / name).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            replace_file(folder / name, os.fsencode(text))
        if folder != self.admin:
            self.admin.parent.mkdir(exist_ok=True)
            folder.rename(self.admin)
        if repository.uses_reftable:
            order = ("symbolic-ref",) if on_branch else ("update-ref", "--no-deref")
            self.git.run(*order, "HEAD", head)

    def abandon_operations(self) -> list[str]:
        """Clear the locks, half-done merges and sparse settings of agents that have ended."""
        found = [name for name in _UNFINISHED_OPERATIONS if os.path.lexists(self.admin / name)]
        for name in found:
            remove(self.admin / name)
        return found

    def has_changes(self) -> bool:
        return bool(self.git.lookup("--no-optional-locks", "status", "--porcelain"))

    def changed_paths(self) -> set[str]:
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
        rows = self.git.paths("--no-optional-locks", "status", *options)
        return {row[3:] for row in rows if "__pycache__/" not in row}

    def ignored(self) -> list[str]:
        """A folder that is ignored whole counts as one."""
        rows = self.git.paths("status", "--porcelain", "-z", "--ignored=matching", "-unormal")
        return [row[3:].removesuffix("/") for row in rows if row.startswith("!!")]

    def untracked(self) -> dict[str, int]:
        """Each file that is neither tracked nor ignored, and when it was modified."""
        listing = self.git.paths("ls-files", "-z", "--others", "--exclude-standard")
        return {path: (self.path / path).lstat().st_mtime_ns for path in listing}

    def delete(self) -> None:
        # Moved away first, so that git never lists, or prunes, half of it.
        leaving = self.refs.private / self.admin.name
        remove(leaving)
        with suppress(FileNotFoundError):
            self.admin.rename(leaving)
        remove(leaving)
        remove(self.path)
        remove(self.private)
        with suppress(OSError):  # other runs may still be using it
            self.path.parent.rmdir()

    def _pointers(self) -> dict[str, str]:
        return {"commondir": "../..\n", "gitdir": f"{self.path / '.git'}\n"}


def _make_folder(path: Path) -> None:
    """Another run may remove the parent while it is empty, just after we have made it."""
    for _ in range(_MOST_TRIES):
        with suppress(FileNotFoundError):
            return path.mkdir(parents=True, exist_ok=True)
    return path.mkdir(parents=True, exist_ok=True)


def remove(path: Path) -> None:
    """Remove whatever is there, without following a link."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:  # some build tools make their caches read-only
        for folder, _, _ in os.walk(path):
            Path(folder).chmod(stat.S_IRWXU)
        shutil.rmtree(path)


def changed_ns(path: Path) -> int:
    """When a path was last changed; for one that is gone, when its folder was."""
    return next(p for p in (path, *path.parents) if os.path.lexists(p)).lstat().st_ctime_ns
