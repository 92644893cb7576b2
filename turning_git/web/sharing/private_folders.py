"""The folders of this machine that a shared page must not name."""

import os
import shutil
import sys
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from tempfile import gettempdir

from turning_git.coordinator.runs import RecordedRun
from turning_git.errors import TurningError
from turning_git.store.checkouts.info import find_worktree, place_for_worktree

_SYSTEM_PYTHONS = (Path("/usr"), Path("/usr/local"))


def private_folders(run: RecordedRun) -> dict[str, str]:
    """Each with what the page says in its place, which is nothing for one without a name."""
    repository = run.refs.repository
    named = {Path.home(): "~", repository.checkout: "<repository>"}
    # The record goes on naming a worktree that has been removed.
    with suppress(TurningError):
        info = find_worktree(run.refs) or place_for_worktree(run.refs, None)
        named[info.path] = "<worktree>"
    others = dict.fromkeys([repository.common_dir, Path(gettempdir())], "")
    others |= dict.fromkeys(_pythons(), "<python>")
    outside = {path: label for path, label in others.items() if not _is_within(path, named)}
    return {
        str(form): label
        for path, label in (outside | named).items()
        for form in (Path(os.path.realpath(path)), path)
        if form.name
    }


def telling_names(run: RecordedRun) -> list[str]:
    """Parts of the repository's path, two folders long. One name alone is often just a word."""
    checkout, home = run.refs.repository.checkout, Path.home()
    names = checkout.relative_to(home if checkout.is_relative_to(home) else "/").parts
    return ["/".join(pair) for pair in pairwise(names)]


def _pythons() -> set[Path]:
    programs = [Path(found) for found in map(shutil.which, ("python", "python3")) if found]
    programs += [program.resolve() for program in programs]
    prefixes = {program.parent.parent for program in programs if program.is_absolute()}
    return (prefixes | {Path(sys.prefix), Path(sys.base_prefix)}) - set(_SYSTEM_PYTHONS)


def _is_within(path: Path, folders: dict[Path, str]) -> bool:
    return any(folder.name and path.is_relative_to(folder) for folder in folders)
