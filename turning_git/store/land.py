"""Bringing a run's code to the user's branch."""

import fcntl
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from turning_git.errors import Refused
from turning_git.store.base import local_files
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.git import Git, GitError, join_paths, stays_locked
from turning_git.store.log import Log
from turning_git.store.objects.database import Commit
from turning_git.store.objects.trees import DIRECTORY, SUBMODULE, Entry, Tree, differences
from turning_git.store.repository import RunRefs
from turning_git.system.files import write_file
from turning_git.views.text import listed

_COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")
_LOCK_MILLISECONDS = 3000
_OPERATIONS = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD")


class Landing:
    def __init__(self, refs: RunRefs, log: Log, withheld: Sequence[str] = ()) -> None:
        """`withheld` names the variables that hooks must not see."""
        self._hook_env = {name: "" for name in withheld if name in os.environ}
        self._refs = refs
        self._repository = refs.repository
        self._log = log
        self._objects = log.objects
        self._hooks = self._repository.git_path("hooks")

    @property
    def has_commit_hooks(self) -> bool:
        return any(os.access(self._hooks / name, os.X_OK) for name in _COMMIT_HOOKS)

    def tree_of(self, commit: str | None) -> str:
        return self._objects.commit(commit).tree if commit else Tree(self._objects).write()

    def commits_between(self, older: Sequence[str], newer: str) -> list[Commit]:
        revisions = (newer, *(f"^{commit}" for commit in older))
        listing = self._repository.git.text("rev-list", "--first-parent", "--reverse", *revisions)
        return [self._objects.commit(oid) for oid in listing.split()]

    @contextmanager
    def taking_turns(self) -> Iterator[None]:
        """One landing at a time in a repository, so that each starts from the last one's result."""
        folder = os.open(self._repository.common_dir, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)

    def require_no_operation(self) -> None:
        git_dir = self._repository.git_path("HEAD").parent
        if unfinished := [name for name in _OPERATIONS if (git_dir / name).exists()]:
            raise Refused(
                f"a merge or rebase is under way in your checkout ({unfinished[0]})",
                hint="finish or abort it, then `turning land`",
            )

    @contextmanager
    def staging(self, path: Path, head: str, tree: str) -> Iterator[Checkout]:
        """A checkout for the hooks, so that one which fails leaves the user's alone."""
        checkout = Checkout(self._refs, path, "landing")
        try:
            checkout.create(self._log.scratch_commit(tree), head)
            yield checkout
        finally:
            checkout.delete()

    def run_hooks(self, checkout: Checkout, tree: str, message: str) -> tuple[str, str]:
        """As `git commit` would. Returns the tree and the message as the hooks leave them."""
        checkout.git.run("read-tree", "--reset", "-u", tree)
        file = checkout.admin / "COMMIT_EDITMSG"
        write_file(file, message)
        git = replace(
            self._repository.as_user, cwd=checkout.path, env={"GIT_EDITOR": ":", **self._hook_env}
        )
        git = git.configured(f"core.hooksPath={self._hooks}")

        def run(name: str, *words: str) -> None:
            _as_user(
                git, f"your {name} hook", "hook", "run", "--ignore-missing", name, "--", *words
            )

        try:
            run("pre-commit")
        except Refused:
            # A formatter mends the files and then fails, to have its user stage them and try again.
            checkout.git.run("add", "--update")
            if checkout.git.text("write-tree") == tree:
                raise
            run("pre-commit")
        run("prepare-commit-msg", str(file), "message")
        run("commit-msg", str(file))
        return checkout.git.text("write-tree"), file.read_text(encoding="utf-8", errors="replace")

    def commit(
        self, parents: Sequence[str], tree: str, message: str, author: dict[str, str]
    ) -> str:
        """With the user's name and signature."""
        self._log.packs.write()
        git = replace(self._repository.as_user, env=author)
        signs = git.lookup("config", "--bool", "commit.gpgsign") == "true"
        options = [
            *(word for parent in parents for word in ("-p", parent)),
            *(["-S"] if signs else []),
        ]
        text = f"{message.strip()}\n".encode()
        return _as_user(git, "the commit", "commit-tree", *options, tree, stdin=text)

    def announce(self) -> None:
        replace(self._repository.as_user, env=self._hook_env).attempt(
            "hook", "run", "--ignore-missing", "post-commit"
        )

    def local_changes_to_adopt(self, head: str, target: str, taken_in: str) -> list[str]:
        """Raise if local changes are in the way. Those that the run began with are not."""
        index, files = local_files(self._refs, self._objects)
        staged, local, begun_with = (Tree(self._objects, t) for t in (index, files.tree, taken_in))
        adopted: list[str] = []
        in_the_way: list[str] = []
        for path, old, new in differences(self._objects, head, target):
            found = _as_file(local.get(path))
            if new and self._hides_ignored_file(path, new, local):
                in_the_way.append(path)  # git would overwrite it in silence
            elif found != old:
                is_kept = found in (new, _as_file(begun_with.get(path)))
                is_all = _as_file(staged.get(path)) in (old, found)
                (adopted if is_kept and is_all else in_the_way).append(path)
        if in_the_way:
            raise _in_the_way(listed(in_the_way))
        self._dry_run(head, target, adopted)
        return adopted

    def advance(self, old: str | None, new: str, taken_in: str) -> None:
        """Move the user's branch, index and files to a new commit."""
        head, target = self.tree_of(old), self.tree_of(new)
        if self._repository.commit_named("HEAD") != old:
            raise Refused("your branch moved while the work was being landed", hint="land again")
        adopted = self.local_changes_to_adopt(head, target, taken_in)
        # The branch is locked before any file changes, so there is never anything to take back.
        with self._moving("HEAD", old, new):
            self._switch(None, head, target, adopted)

    def set_branch(self, name: str, old: str | None, new: str) -> None:
        """For one that is not checked out."""
        for checkout in self._repository.checkouts_of(f"refs/heads/{name}"):
            hint = "switch to another branch there, then try again"
            raise Refused(f"the branch {name} is checked out in {checkout}", hint=hint)
        with self._moving(f"refs/heads/{name}", old, new):
            pass

    @contextmanager
    def _moving(self, ref: str, old: str | None, new: str) -> Iterator[None]:
        git = self._repository.as_user.configured(f"core.filesRefLockTimeout={_LOCK_MILLISECONDS}")
        why = f"turning land {self._refs.run}"
        with closing(git.converse("update-ref", "-m", why, "--stdin")) as update:
            update.send(
                os.fsencode(f"start\nupdate {ref} {new} {old or '0' * len(new)}\nprepare\n")
            )
            update.read_line()
            update.read_line()
            yield
            update.send(b"commit\n")
            update.read_line()

    def _hides_ignored_file(self, path: str, new: Entry, local: Tree) -> bool:
        """Whether one stands at a path, below it, or where one of its folders must go."""
        top = self._repository.checkout
        files = [top / each for each in (Path(path), *Path(path).parents[:-1])]
        if any(folder.is_symlink() for folder in files[1:]):
            files = [next(folder for folder in reversed(files) if folder.is_symlink())]
        elif new.mode != SUBMODULE and files[0].is_dir() and not files[0].is_symlink():
            files += files[0].rglob("*")
        present = (file for file in files if file.is_file() or file.is_symlink())
        return any(not local.get(str(file.relative_to(top))) for file in present)

    def _dry_run(self, head: str, target: str, adopted: list[str]) -> None:
        index, copy = self._repository.git_path("index"), self._refs.private / "dry-run-index"
        if stays_locked(lock := index.with_suffix(".lock")):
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

    def _switch(self, dry_index: Path | None, head: str, target: str, adopted: list[str]) -> None:
        git = self._repository.as_user.using(dry_index) if dry_index else self._repository.as_user
        with suppress(GitError):  # it fails for any edited file; `-q` would hide a held lock
            git.run("update-index", "--refresh")
        start = Tree(self._objects, head)
        if adopted:
            stage = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            git.run(*stage, stdin=join_paths(adopted))
            staged = Tree(self._objects, git.text("write-tree"))
            for path in adopted:
                start.set(path, staged.get(path))
        tree = start.write()
        self._log.packs.write()
        git.run("read-tree", "-m", "-u", *(["-n"] if dry_index else []), tree, target)


def _as_user(git: Git, what: str, *args: str, stdin: bytes = b"") -> str:
    done = git.attempt(*args, stdin=stdin)
    if done.returncode:
        output = (done.stdout + done.stderr).decode(errors="replace").strip()
        raise Refused(
            f"{what} failed, so nothing was changed:\n{output}",
            hint="fix the cause (in the run's worktree, if it is the code), then `turning land`",
        )
    return done.stdout.decode(errors="replace").strip()


def _as_file(entry: Entry | None) -> Entry | None:
    return None if entry and entry.mode == DIRECTORY else entry


def _in_the_way(what: str) -> Refused:
    return Refused(
        f"local changes are in the way, so nothing was changed: {what}",
        hint="commit or stash them, then `turning land`",
    )
