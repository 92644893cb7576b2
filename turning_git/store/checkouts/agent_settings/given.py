"""The settings that a checkout was given by `.worktreeinclude`, `setup` and its submodules.

The base does not hold these, so copies are kept where no agent works.
"""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from turning_git.store.checkouts.agent_settings import names
from turning_git.store.checkouts.agent_settings.files import copy, files_under, link_text, names_in
from turning_git.store.checkouts.checkout import Checkout, remove
from turning_git.store.checkouts.info import WorktreeInfo
from turning_git.store.objects.trees import SUBMODULE, Tree


def keep_given(checkout: Checkout, code: Tree) -> None:
    """For a checkout that has just been set up, so that all but the code was given."""
    given = (path for path in _settings_in(checkout.path) if not code.get(path))
    _keep(checkout, dict.fromkeys(given, checkout.path))


def given_copies(checkout: Checkout, info: WorktreeInfo, code: Tree) -> dict[str, Path]:
    folder = _folder(checkout)
    if not folder.is_dir():  # an older release made the worktree, and agents have been in it
        users = checkout.refs.repository.checkout
        present = (path for path in _settings_in(checkout.path) if not code.get(path))
        made = {path: checkout.path for path in present if _was_made(path, info, code)}
        included = set(info.included).intersection(_settings_in(users))
        _keep(checkout, made | dict.fromkeys(included, users))
    return {path: folder / path for top in names_in(folder) for path in files_under(folder, top)}


def link_target(path: str, text: bytes, root: Path) -> str | None:
    """Where a link leads, if that is within the checkout."""
    whole = posixpath.join(root, posixpath.dirname(path), os.fsdecode(text))
    target = posixpath.relpath(whole, root)
    return None if target.partition("/")[0] in (".", "..", ".git", ".turning") else target


def _settings_in(root: Path) -> Iterator[str]:
    pending = list(filter(names.AT_THE_TOP.fullmatch, names_in(root)))
    seen: set[str] = set()
    while pending:
        for path in set(files_under(root, pending.pop())) - seen:
            seen.add(path)
            if (root / path).is_symlink():
                pending += filter(None, [link_target(path, link_text(root / path), root)])
            elif not (root / path).is_file():
                continue
            yield path


def _was_made(path: str, info: WorktreeInfo, code: Tree) -> bool:
    places = [path, *map(str, PurePosixPath(path).parents[:-1])]
    in_submodule = any(entry and entry.mode == SUBMODULE for entry in map(code.get, places))
    return in_submodule or path in info.made or not set(places).isdisjoint(info.set_up)


def _keep(checkout: Checkout, sources: dict[str, Path]) -> None:
    folder = _folder(checkout)
    draft = folder.with_suffix(".draft") if sources else folder
    remove(draft)
    draft.mkdir(parents=True)
    for path, root in sources.items():
        copy(root / path, draft / path, synced=True)
    if sources:
        draft.rename(folder)


def _folder(checkout: Checkout) -> Path:
    return checkout.private / "given-settings"
