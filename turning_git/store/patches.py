"""Applying and measuring patches, in no checkout."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from turning_git.store.git import Git
from turning_git.store.repository import Repository
from turning_git.system.files import write_file


class PatchedCommit(NamedTuple):
    commit: str
    patches: Sequence[bytes]


def patched(repository: Repository, tree: str, patch: bytes) -> str | None:
    """The tree that results, or None if the patch does not apply."""
    with TemporaryDirectory() as folder:
        return _applied(repository.in_checkout.using(Path(folder, "index")), tree, [patch])


def patch_between(
    repository: Repository, old: PatchedCommit, new: PatchedCommit, pathspec: str
) -> bytes | None:
    """None if a patch conflicts with its commit. Nothing is written in the repository."""
    with TemporaryDirectory() as folder:
        Path(folder, "info").mkdir()
        write_file(Path(folder, "info/alternates"), bytes(repository.common_dir / "objects"))
        git = replace(repository.in_checkout, env={"GIT_OBJECT_DIRECTORY": folder})
        git = git.using(Path(folder, "index"))
        before, after = (_applied(git, *side, "--3way") for side in (old, new))
        return git.patch(before, after, "--", pathspec) if before and after else None


def _applied(git: Git, tree: str, patches: Sequence[bytes], *options: str) -> str | None:
    git.run("read-tree", tree)
    flags = ("--cached", "--whitespace=nowarn", "--no-ignore-whitespace", *options)
    if any(git.attempt("apply", *flags, stdin=patch).returncode for patch in patches if patch):
        return None
    return git.text("write-tree")


def lines_changed(repository: Repository, old: str, new: str) -> int:
    """Added and removed. A file that is binary or empty counts as one."""
    rows = repository.git.paths("diff-tree", "-r", "-z", "--numstat", "--no-renames", old, new)
    counts = (row.split("\t")[:2] for row in rows)
    return sum(max(sum(int(n) for n in pair if n.isdigit()), 1) for pair in counts)
