"""Noticing what changes in the user's own checkout while agents are at work."""

import json
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from turning_git.errors import OperationalError
from turning_git.record.events import CheckoutChanged
from turning_git.store.durable import draft_of
from turning_git.store.git import copy_index, split_paths
from turning_git.store.repository import RunRefs
from turning_git.system.files import file_stamp, open_to_write

_STATUS = ("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames")
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}
_MOST_INCLUDED = 200
_FILES_IN_EVENT = 40


class _Look(NamedTuple):
    branch: str | None
    commit: str | None
    files: dict[str, str]
    """Those that differ from HEAD, each with a text that changes whenever the file does."""


class UsersCheckout:
    """One `git status` for each turn: the look that ends a turn also begins the next."""

    def __init__(self, refs: RunRefs, included: Collection[str], export: str | None) -> None:
        self._repository = refs.repository
        self._copy = refs.private / "users-index"
        self._copied: tuple[int, ...] | None = ()
        # With its threads, git would hold up the snapshot and the flush, beside which it runs.
        git = refs.repository.in_checkout.configured("core.preloadIndex=false")
        self._git = git.using(self._copy)
        self._saved = refs.private / "users-checkout.json"
        # Git does not look at ignored files, but these are known to matter.
        self._included = sorted(included, key=lambda path: path.count("/"))[:_MOST_INCLUDED]
        root = refs.repository.checkout
        ours = [root / export, draft_of(root / export)] if export else []
        self._ours = [os.path.relpath(path, root) for path in ours]
        self._last: _Look | None = None
        self._begun: Callable[[], _Look | None] | None = None

    def begin_turn(self, seq: int) -> None:
        self._last, self._begun = self._last or self._ask()(), None
        if self._last:
            self._saved.touch()  # writing in place is quicker than making the file anew
            with open_to_write(self._saved, "r+b") as file:
                file.write(json.dumps([seq, *self._last]).encode())
                file.truncate()

    def recall(self, since: int) -> None:
        """Take up the look of a turn that was cut off, unless it is older than event `since`."""
        with suppress(OSError, ValueError, TypeError):
            seq, *look = json.loads(self._saved.read_bytes())
            self._last = _Look(*look) if seq >= since else None

    def look_ahead(self) -> None:
        """Have git begin the look that `changes_in` will need, beside our own work."""
        self._begun = self._ask() if self._last else None

    def changes_in(self, turn: int) -> CheckoutChanged | None:
        """Since the last look, in whichever job's turn that was."""
        before, begun, self._begun = self._last, self._begun, None
        if before is None:
            return None
        self._last = (begun or self._ask())()
        return _between(before, self._last, turn) if self._last else None

    def _ask(self) -> Callable[[], _Look | None]:
        """A checkout that git cannot read is no reason to stop a run."""
        try:
            self._renew_copy()
            output = self._git.begin(*_STATUS, "--untracked-files=all")
        except (OperationalError, OSError):
            return lambda: None

        def look() -> _Look | None:
            with suppress(OperationalError):
                return self._look(split_paths(output()))
            return None

        return look

    @cached_property
    def _index(self) -> Path:
        return self._repository.git_path("index")

    def _renew_copy(self) -> None:
        """The user's is not ours to refresh, and git reads each file that a stale index doubts.

        After a clone, that is every file of the last second, on every look.
        """
        stamp = file_stamp(self._index)
        if stamp != self._copied:
            copy_index(self._index, self._copy)
            self._git.attempt("update-index", "-q", "--unmerged", "--refresh")
            self._copied = stamp

    def _look(self, rows: list[str]) -> _Look:
        headers, files = {}, dict.fromkeys(self._included, "")
        for row in rows:
            if row.startswith("# "):
                name, _, headers[name] = row[2:].partition(" ")
            elif fields := _FIELDS_BEFORE_PATH.get(row[0]):
                *details, path = row.split(" ", fields)
                files[path] = " ".join(details)
        for path in self._ours:
            files.pop(path, None)
        ours = _our_output_files()
        for path in list(files):
            with suppress(OSError):
                status = os.lstat(f"{self._repository.checkout}/{path}")
                files[path] += f" {status.st_mode} {status.st_size} {status.st_mtime_ns}"
                if (status.st_dev, status.st_ino) in ours:
                    del files[path]
        branch, commit = headers.get("branch.head"), headers.get("branch.oid")
        return _Look(
            None if branch == "(detached)" else branch,
            None if commit == "(initial)" else commit,
            files,
        )


def _between(old: _Look, new: _Look, turn: int) -> CheckoutChanged | None:
    if old == new:
        return None
    paths = sorted({path for path, _ in old.files.items() ^ new.files.items()})
    return CheckoutChanged(
        turn=turn,
        files=tuple(paths[:_FILES_IN_EVENT]),
        count=len(paths),
        branches=(old.branch, new.branch) if old.branch != new.branch else None,
        commits=(old.commit, new.commit) if old.commit != new.commit else None,
    )


def _our_output_files() -> set[tuple[int, int]]:
    """As with `turning run > run.log`."""
    found = set()
    for descriptor in (1, 2):
        with suppress(OSError):
            status = os.fstat(descriptor)
            found.add((status.st_dev, status.st_ino))
    return found
