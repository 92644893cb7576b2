"""The ignored files that a new checkout needs, and that git does not give it."""

import shutil
from tempfile import NamedTemporaryFile

from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.git import join_paths, split_paths
from turning_git.store.repository import Repository


def included_files(repository: Repository, patterns: str) -> list[str]:
    """The files of the user's checkout that are ignored and that the patterns name."""
    if not patterns.strip():
        return []
    git = repository.in_checkout
    with NamedTemporaryFile() as file:
        file.write(patterns.encode())
        file.flush()
        named = git.paths("ls-files", "-z", "--others", "--ignored", f"--exclude-from={file.name}")
    files = [
        path for path in named if not path.endswith("/") and not path.startswith(".turning/runs/")
    ]
    return split_paths(git.attempt("check-ignore", "-z", "--stdin", stdin=join_paths(files)).stdout)


def copy_included_files(checkout: Checkout, patterns: str) -> list[str]:
    repository = checkout.refs.repository
    copied = []
    for name in included_files(repository, patterns):
        target = checkout.path / name
        # Never over recorded code, nor through a link in it.
        if target.resolve() == target and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(repository.checkout / name, target, follow_symlinks=False)
            copied.append(name)
    return copied
