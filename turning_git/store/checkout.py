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

from turning_git.store.git import Git
from turning_git.store.repository import RUN_MARKER, Place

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
    def __init__(self, place: Place, path: Path, purpose: str) -> None:
        self.place = place
        self.path = path
        self.admin = place.repository.common_dir / "worktrees" / f"turning.{purpose}.{place.run}"
        self.git: Git = place.repository.git.within(self.admin, path)

    def create(self, commit: str, branch: str | None = None) -> None:
        self.delete()
        self.path.mkdir(parents=True, exist_ok=True)
        self.link(branch or commit)
        self.git.run("read-tree", "--reset", "-u", commit)

    def is_linked(self) -> bool:
        return all((self.admin / name).is_file() for name in ("HEAD", RUN_MARKER)) and all(
            not path.is_symlink() and path.is_file() and path.read_bytes() == content
            for path, content in self._links().items()
        )

    def link(self, head: str) -> None:
        """Tie the directory to the repository and point HEAD at a branch or a commit."""
        repository = self.place.repository
        for folder in ("refs", "reftable") if repository.uses_reftable else ("refs",):
            (self.admin / folder).mkdir(parents=True, exist_ok=True)
        self.abandon_operations()
        on_branch = head.startswith("refs/")
        content = f"ref: {head}" if on_branch else head
        if repository.uses_reftable:
            content = "ref: refs/heads/.invalid"  # the real value is in the table
        files = {
            self.admin / "HEAD": f"{content}\n".encode(),
            self.admin / RUN_MARKER: os.fsencode(f"{self.place.run}\n{repository.checkout}"),
            **self._links(),
        }
        for path, data in files.items():
            remove(path)
            draft = self.admin / "draft"
            draft.write_bytes(data)
            shutil.move(draft, path)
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

    def untracked(self) -> list[str]:
        """Ignored or not; a folder with nothing tracked in it counts as one."""
        listing = self.git.paths(
            "ls-files", "-z", "--others", "--directory", "--no-empty-directory"
        )
        return [path.removesuffix("/") for path in listing]

    def delete(self) -> None:
        remove(self.path)
        remove(self.admin)
        with suppress(OSError):  # other runs may still be using it
            self.path.parent.rmdir()

    def _links(self) -> dict[Path, bytes]:
        # Git lists a worktree once `gitdir` exists, so that one comes last.
        texts = {
            self.admin / "commondir": "../..\n",
            self.path / ".git": f"gitdir: {self.admin}\n",
            self.admin / "gitdir": f"{self.path / '.git'}\n",
        }
        return {path: os.fsencode(text) for path, text in texts.items()}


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
