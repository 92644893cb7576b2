"""What a new checkout needs that git does not give it: submodules, and ignored files."""

import shutil
from pathlib import Path
from tempfile import NamedTemporaryFile

from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.git import Git, join_paths, split_paths
from turning_git.store.objects.trees import SUBMODULE
from turning_git.store.repository import Repository


def fetch_submodules(checkout: Checkout) -> None:
    _fetch_submodules(checkout.path, checkout.refs.repository.checkout)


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


def _fetch_submodules(directory: Path, users_copy: Path) -> None:
    if not (directory / ".gitmodules").is_file():
        return
    git = Git(directory)
    rows = (row.partition("\t") for row in git.paths("ls-files", "-z", "--stage"))
    present = {path for details, _, path in rows if details.startswith(SUBMODULE)}
    listing = git.attempt("config", "-z", "-f", ".gitmodules", "--get-regexp", r"\.path$").stdout
    for key, _, path in (row.partition("\n") for row in split_paths(listing)):
        if path in present:
            _fetch_submodule(git, key.removesuffix(".path"), path, users_copy / path)
            _fetch_submodules(directory / path, users_copy / path)


def _fetch_submodule(git: Git, section: str, path: str, users_copy: Path) -> None:
    # These settings last for one command; `submodule init` would write the user's config.
    git = git.configured(f"{section}.active=true")
    update = ("--literal-pathspecs", "submodule", "--quiet", "update", "--checkout", "--", path)
    if (users_copy / ".git").exists():
        # The user's copy needs no network, and has the commits that they have not pushed.
        git = git.configured(f"{section}.url={users_copy}", "protocol.file.allow=always")
    git.run(*update)
