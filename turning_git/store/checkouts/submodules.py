"""A checkout's submodules."""

from pathlib import Path

from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.git import Git, split_paths
from turning_git.store.objects.trees import SUBMODULE


def fetch_submodules(checkout: Checkout) -> None:
    _fetch_submodules(checkout.path, checkout.refs.repository.checkout)


def submodule_links(directory: Path) -> list[Path]:
    """The `.git` of each, at any depth. For one that was never fetched, its empty folder."""
    links = []
    for folder in (directory / path for path in _submodules(Git(directory))):
        is_fetched = (folder / ".git").is_file()
        links += [folder / ".git", *submodule_links(folder)] if is_fetched else [folder]
    return links


def _submodules(git: Git) -> set[str]:
    rows = (row.partition("\t") for row in git.paths("ls-files", "-z", "--stage"))
    return {path for details, _, path in rows if details.startswith(SUBMODULE)}


def _fetch_submodules(directory: Path, users_copy: Path) -> None:
    if not (directory / ".gitmodules").is_file():
        return
    git = Git(directory)
    present = _submodules(git)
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
