"""Bringing a run's code to the user's branch."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from turning_git.errors import Refused
from turning_git.store.bases import local_files
from turning_git.store.checkout import Checkout
from turning_git.store.git import GitError, join_paths, split_paths
from turning_git.store.log import Log
from turning_git.store.objects import Commit, Signature
from turning_git.store.repository import Place
from turning_git.store.trees import Tree, differences
from turning_git.views.text import listed

_NOBODY = Signature("turning", "turning@turning.invalid", "2000-01-01T00:00:00Z")
_COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")


class Conflict(Refused):
    def __init__(self, paths: list[str]) -> None:
        super().__init__(
            f"the work conflicts with your branch in {listed(paths)}; nothing was changed",
            hint="`turning land --branch NAME` puts it on a branch that you can merge by hand",
        )


class Landing:
    def __init__(self, place: Place, log: Log) -> None:
        self._place = place
        self._repository = place.repository
        self._log = log
        self._objects = log.objects
        self._hooks = self._repository.git_path("hooks")

    @property
    def has_commit_hooks(self) -> bool:
        return any(os.access(self._hooks / name, os.X_OK) for name in _COMMIT_HOOKS)

    def tree_of(self, commit: str | None) -> str:
        return self._objects.commit(commit).tree if commit else Tree(self._objects).write()

    def commits_between(self, older: str, newer: str) -> list[Commit]:
        listing = self._repository.git.text("rev-list", "--reverse", newer, f"^{older}")
        return [self._objects.commit(oid) for oid in listing.split()]

    def merge(self, base: str, ours: str, theirs: str) -> str:
        """A three-way merge of trees, in no checkout."""
        if base in (ours, theirs) or ours == theirs:
            return theirs if base == ours else ours
        # `merge-tree` takes its base from history, so give it one that says just this.
        root = self.scratch_commit(base)
        sides = [self.scratch_commit(side, root) for side in (ours, theirs)]
        command = ("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", *sides)
        done = self._repository.in_checkout.attempt(*command)
        if done.returncode not in (0, 1):
            raise GitError("merge-tree", done.stderr)
        tree, *conflicts = split_paths(done.stdout)
        if done.returncode:
            raise Conflict(conflicts)
        return tree

    def scratch_commit(self, tree: str, parent: str | None = None) -> str:
        commit = self._objects.add_commit(tree, parent, _NOBODY, "scratch\n")
        self._log.packs.write()
        return commit

    @contextmanager
    def staging(self, path: Path, parent: str | None, tree: str) -> Iterator[Checkout]:
        """A checkout to commit in, so that a hook which fails leaves the user's alone."""
        branch = f"refs/heads/turning/{self._place.run}/landing"
        checkout = Checkout(self._place, path, "landing")
        try:
            self._log.refs.force({branch: parent})
            checkout.create(self.scratch_commit(tree), branch)
            yield checkout
        finally:
            checkout.delete()
            self._log.refs.force({branch: None})

    def commit(self, checkout: Checkout, tree: str, message: str, env: dict[str, str]) -> str:
        """As the user: their name, their hooks, their signature."""
        checkout.git.run("read-tree", "--reset", "-u", tree)
        git = replace(self._repository.as_user, cwd=checkout.path, env=env)
        done = git.configured(f"core.hooksPath={self._hooks}").attempt(
            "commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=message.encode()
        )
        if done.returncode:
            output = (done.stdout + done.stderr).decode(errors="replace").strip()
            raise Refused(
                f"git commit failed, so nothing was changed:\n{output}",
                hint="fix the cause (for a hook, in the run's worktree), then `turning land`",
            )
        return checkout.git.text("rev-parse", "HEAD")

    def local_changes_to_adopt(self, head: str, target: str, taken_in: str) -> list[str]:
        """Raise if local changes are in the way. Those that the run began with are not."""
        local = Tree(self._objects, local_files(self._place, self._objects).tree)
        begun_with = Tree(self._objects, taken_in)
        adopted: list[str] = []
        in_the_way: list[str] = []
        for path, old, new in differences(self._objects, head, target):
            found, file = local.get(path), self._repository.checkout / path
            if found is None and old is None and self._is_occupied(path, local):
                in_the_way.append(path)  # git would overwrite it in silence
            elif found != old and not (file.is_dir() and old is None):
                (adopted if found in (new, begun_with.get(path)) else in_the_way).append(path)
        if in_the_way:
            raise _in_the_way(listed(in_the_way))
        self._rehearse(head, target, adopted)
        return adopted

    def advance(self, old: str | None, new: str, taken_in: str) -> None:
        """Move the user's branch, index and files to a new commit."""
        head, target = self.tree_of(old), self.tree_of(new)
        if self._repository.commit_named("HEAD") != old:
            raise Refused("your branch moved while the work was being landed", hint="land again")
        adopted = self.local_changes_to_adopt(head, target, taken_in)
        start = self._switch(None, head, target, adopted)
        try:
            move = ("update-ref", "-m", f"turning land {self._place.run}", "HEAD", new, old or "")
            self._repository.as_user.run(*move)
        except GitError:
            self._repository.as_user.run("read-tree", "-m", "-u", target, start)
            raise

    def _is_occupied(self, path: str, local: Tree) -> bool:
        """Whether an ignored file stands at a path, or where one of its folders must go."""
        for place in (Path(path), *Path(path).parents[:-1]):
            file = self._repository.checkout / place
            if (file.is_file() or file.is_symlink()) and not local.get(str(place)):
                return True
        return False

    def _rehearse(self, head: str, target: str, adopted: list[str]) -> None:
        index, copy = self._repository.git_path("index"), self._place.private / "rehearsal"
        if (lock := index.with_suffix(".lock")).exists():
            raise Refused(
                f"{lock} exists, so another git may be at work; nothing was changed",
                hint="that lock is not turning's; if no git command is running, delete it",
            )
        copy.unlink(missing_ok=True)
        if index.exists():
            shutil.copy2(index, copy)
        try:
            self._switch(copy, head, target, adopted)
        except GitError as error:
            raise _in_the_way(error.stderr) from None
        finally:
            copy.unlink(missing_ok=True)

    def _switch(self, rehearsal: Path | None, head: str, target: str, adopted: list[str]) -> str:
        """Returns the tree that it switched from: HEAD's, with the adopted changes."""
        git = self._repository.as_user.using(rehearsal) if rehearsal else self._repository.as_user
        git.attempt("update-index", "-q", "--refresh")
        start = Tree(self._objects, head)
        if adopted:
            stage = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            git.run(*stage, stdin=join_paths(adopted))
            staged = Tree(self._objects, git.text("write-tree"))
            for path in adopted:
                start.set(path, staged.get(path))
        tree = start.write()
        self._log.packs.write()
        git.run("read-tree", "-m", "-u", *(["-n"] if rehearsal else []), tree, target)
        return tree


def _in_the_way(what: str) -> Refused:
    return Refused(
        f"local changes are in the way, so nothing was changed: {what}",
        hint="commit or stash them, then `turning land`",
    )
