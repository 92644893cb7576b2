"""Applying and measuring patches, in no checkout."""

from pathlib import Path
from tempfile import TemporaryDirectory

from turning_git.store.repository import Repository


def patched(repository: Repository, tree: str, patch: bytes) -> str | None:
    """The tree that results, or None if the patch does not apply."""
    with TemporaryDirectory() as folder:
        git = repository.in_checkout.using(Path(folder, "index"))
        git.run("read-tree", tree)
        flags = ("--cached", "--whitespace=nowarn", "--no-ignore-whitespace")
        if patch and git.attempt("apply", *flags, stdin=patch).returncode:
            return None
        return git.text("write-tree")


def lines_changed(repository: Repository, old: str, new: str) -> int:
    """Added and removed. A file that is binary or empty counts as one."""
    rows = repository.git.paths("diff-tree", "-r", "-z", "--numstat", "--no-renames", old, new)
    counts = (row.split("\t")[:2] for row in rows)
    return sum(max(sum(int(n) for n in pair if n.isdigit()), 1) for pair in counts)
