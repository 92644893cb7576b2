"""Putting the obeyed settings in place for one turn, and the changed ones back after it.

A list of what is swapped is on the disk before any file is touched, and each step leaves a file
either as it was or as it should be. So `put_back` can follow a kill at any point of either.
"""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple

from turning_git.store.checkouts.agent_settings.files import (
    DISPOSABLE,
    copy,
    delete,
    entry_at,
    in_the_way,
    is_empty,
)
from turning_git.store.checkouts.agent_settings.obeyed import ObeyedSettings
from turning_git.store.checkouts.checkout import remove
from turning_git.store.checkouts.worktree import Worktree
from turning_git.store.durable import replace_file, sync_directory
from turning_git.store.git import join_paths, split_paths
from turning_git.store.objects.trees import Entry, Tree
from turning_git.system.files import make_directory
from turning_git.views.notices.agent_settings import COPIES, INDEX, copy_name, index_page

_SCHEMA_LINE = b'\n  "$schema": "https://opencode.ai/config.json",'


class _Swapped(NamedTuple):
    path: str
    changed: Entry | None
    obeyed: Entry | None
    is_code: bool


class SettingsSwap:
    def __init__(self, worktree: Worktree, obeyed: ObeyedSettings) -> None:
        self._obeyed, self._objects = obeyed, worktree.log.objects
        self._checkout, self._root = worktree.checkout, worktree.path
        # The agent gets copies of these, since its `git clean` would delete them.
        self._held = worktree.checkout.private / "changed-settings"
        self._list = worktree.checkout.private / "swapped.json"

    def put_obeyed_in_place(self, code: str, *, may_edit: bool) -> list[str]:
        """Returns what to tell the user, as `put_back` does."""
        notes, swapped = self.put_back(), []
        for path, (now, should) in self._obeyed.departures(code).items():
            if now == DISPOSABLE:
                delete(self._root, path)
            if (changed := None if now == DISPOSABLE else now) != should:
                is_code = Tree(self._objects, code).get(path) is not None
                swapped.append(_Swapped(path, changed, should, is_code))
        if not swapped:
            return notes
        self._hold(swapped, may_edit=may_edit)
        self._checkout.refs.repository.exclude(f"/{COPIES}/")
        copies = self._copies()
        for each in swapped:
            if each.changed:
                copy(self._held / copy_name(each.path), copies / copy_name(each.path), synced=True)
        sources = {s.path: self._obeyed.source(s.path) if s.obeyed else None for s in swapped}
        notes += self._replace(sources)
        sync_directory(copies)
        replace_file(copies / INDEX, index_page(sources).encode())
        self._mark(sources, "--skip-worktree")  # so that the agent's git shows the recorded code
        return notes

    def put_back(self) -> list[str]:
        notes = []
        if self._list.exists():
            may_edit, swapped = self._read_list()
            has_copies = self._entry(f"{COPIES}/{INDEX}") is not None
            sources: dict[str, Path | None] = {}
            for each in swapped:
                notes += self._choose(each, sources, may_edit=may_edit, has_copies=has_copies)
            notes += self._replace(sources)
            self._mark((each.path for each in swapped), "--no-skip-worktree")
            self._list.unlink()
            sync_directory(self._list.parent)
            remove(self._held)
        if os.path.lexists(self._root / COPIES):
            remove(self._copies())
        return notes

    def _hold(self, swapped: list[_Swapped], *, may_edit: bool) -> None:
        self._held.mkdir(parents=True, exist_ok=True)
        for each in swapped:
            if each.changed:
                copy(self._root / each.path, self._held / copy_name(each.path), synced=True)
        sync_directory(self._held)
        # Paths need not be UTF-8, and only the standard library's JSON can carry those.
        replace_file(self._list, json.dumps([may_edit, swapped]).encode(), synced=True)

    def _read_list(self) -> tuple[bool, list[_Swapped]]:
        may_edit, rows = json.loads(self._list.read_bytes())
        return may_edit, [
            _Swapped(path, changed and Entry(*changed), obeyed and Entry(*obeyed), is_code)
            for path, changed, obeyed, is_code in rows
        ]

    def _choose(
        self, each: _Swapped, sources: dict[str, Path | None], *, may_edit: bool, has_copies: bool
    ) -> list[str]:
        """Adds to `sources` the version that is to go in its place, and keeps any that loses."""
        path, name, notes = each.path, copy_name(each.path), []
        version, source = each.changed, self._held / name
        if has_copies and (edited := self._entry(f"{COPIES}/{name}")) not in (version, DISPOSABLE):
            if may_edit:
                version, source = edited, self._root / COPIES / name
            elif edited:
                notes.append(self._keep(self._root / COPIES / name, path))
        now = self._entry(path)
        if now == version:
            return notes
        if now not in (each.obeyed, each.changed, DISPOSABLE) and not self._gained_schema(each):
            # A reader's edit to the code is set aside later, as all its edits are.
            if may_edit or each.is_code:
                return notes + ([self._keep(source, path)] if version else [])
            notes += [self._keep(self._root / path, path)] if now else []
        if version or now:
            sources[path] = source if version else None
        return notes

    def _gained_schema(self, each: _Swapped) -> bool:
        """opencode adds a line to its settings when it starts, which is no agent's edit."""
        file = self._root / each.path
        if not (each.obeyed and file.name.startswith("opencode.json") and file.is_file()):
            return False
        before = self._obeyed.source(each.path)
        without = file.read_bytes().replace(_SCHEMA_LINE, b"", 1)
        return before.is_file() and without == before.read_bytes().lstrip()

    def _replace(self, sources: Mapping[str, Path | None]) -> list[str]:
        """Removals go first, since a link may give way to a folder of the same name."""
        notes, draft = [], self._copies() / "draft"
        for path, source in sorted(sources.items(), key=lambda item: item[1] is not None):
            if source is None:
                delete(self._root, path)
                continue
            if obstacle := in_the_way(self._root, path):
                if not is_empty(self._root / obstacle):
                    notes.append(self._keep(self._root / obstacle, obstacle))
                remove(self._root / obstacle)
            remove(draft)
            copy(source, draft, synced=True)
            (self._root / path).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(self._root / path)
            sync_directory((self._root / path).parent)
        return notes

    def _keep(self, source: Path, path: str) -> str:
        folder = self._checkout.refs.private / "replaced-settings"
        places = (folder / f"{number}-{copy_name(path)}" for number in count(1))
        kept = next(place for place in places if not os.path.lexists(place))
        if source.is_dir() and not source.is_symlink():
            shutil.copytree(source, kept, symlinks=True)
        else:
            copy(source, kept, synced=True)
        return f"there were two changed versions of {path}; the one that gave way is kept as {kept}"

    def _mark(self, paths: Iterable[str], flag: str) -> None:
        git = self._checkout.git
        if known := set(split_paths(git.attempt("ls-files", "-z").stdout)).intersection(paths):
            git.attempt("update-index", flag, "-z", "--stdin", stdin=join_paths(known))

    def _copies(self) -> Path:
        make_directory((self._root / COPIES).parent)
        return make_directory(self._root / COPIES)

    def _entry(self, path: str) -> Entry | None:
        return entry_at(self._root, path, self._checkout.refs.repository.hash_name)
