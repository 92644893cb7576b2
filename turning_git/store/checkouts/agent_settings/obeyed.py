"""The settings that agent programs are to obey, and where a checkout departs from them."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from pathlib import Path, PurePosixPath

from turning_git.store.checkouts.agent_settings import names
from turning_git.store.checkouts.agent_settings.files import (
    DISPOSABLE,
    EXECUTABLE,
    entry_of,
    files_under,
    link_text,
    names_in,
)
from turning_git.store.checkouts.agent_settings.given import given_copies, link_target
from turning_git.store.checkouts.worktree import Worktree
from turning_git.store.objects.trees import DIRECTORY, LINK, SUBMODULE, Entry, Tree, differences
from turning_git.system.files import file_stamp, write_file

ScriptFinder = Callable[[str, Callable[[], bytes]], Iterable[str]]
"""Given the path of a settings file and a way to read it, the paths that it may run."""

_MOST_LINKS = 40


class ObeyedSettings:
    """The base's, and those that the checkout was given.

    What their links lead to counts among them, and so do the base's scripts that they run.
    """

    def __init__(self, worktree: Worktree, base: str, scripts_in: ScriptFinder) -> None:
        self._worktree, self._root = worktree, worktree.path
        self._objects, self._base = worktree.log.objects, base
        self._scripts_in = scripts_in
        self._hash_name = worktree.checkout.refs.repository.hash_name
        self._hashed: dict[Path, tuple[object, Entry]] = {}
        self._checked_out: dict[str, Path] = {}
        self._changed_in = lru_cache(maxsize=2)(self._recorded_changes)
        self._tree = lru_cache(maxsize=3)(partial(Tree, self._objects))

    def changed(self, code: str, files: str) -> list[str]:
        """Those that differ once `code` is recorded, if the tree `files` is on disk now."""
        ignored = [
            path
            for path in self.departures(files)
            if not (names.CACHES.fullmatch(path) or names.INSTALLED.fullmatch(path))
            and not any(self._holds(tree, path) for tree in (self._base, files))
        ]
        return sorted({*self._changed_in(code), *ignored})

    def departures(self, files: str) -> dict[str, tuple[Entry | None, Entry | None]]:
        """For each path that differs on disk, what is there and what should be."""
        nested = {top for path in self._changed_in(files) if (top := _settings_folder(path))}
        tops = {*filter(names.AT_THE_TOP.fullmatch, names_in(self._root)), *nested, *self._tops}
        present = {path for top in tops for path in files_under(self._root, top)}
        wanted = {*self._paths, *(path for top in nested for path in self._files_under(top))}
        found: dict[str, tuple[Entry | None, Entry | None]] = {}
        for path in sorted(present | wanted):
            if path not in wanted and names.CACHES.fullmatch(path) and not self._holds(files, path):
                found[path] = DISPOSABLE, None
                continue
            now = self._entry(self._root / path) if path in present else None
            if now and now == self._in_base(path):
                continue
            # Line ends and filters can make a file differ from its blob.
            should = self._entry(self.source(path)) if path in wanted else None
            if now != should:
                found[path] = now, should
        return found

    def source(self, path: str) -> Path:
        """A copy of the file as it should be."""
        entry = self._in_base(path)
        if entry is None:
            return self._given[path]
        if path not in self._checked_out:
            checkout = self._worktree.checkout
            file = checkout.private / "base-settings" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink(missing_ok=True)
            if entry.mode == LINK:
                file.symlink_to(os.fsdecode(self._objects.read(entry.oid)))
            else:
                filtered = ("cat-file", "--filters", f"--path={path}", entry.oid)
                write_file(file, checkout.git.run(*filtered))
                file.chmod(0o755 if entry.mode == EXECUTABLE else 0o644)
            self._checked_out[path] = file
        return self._checked_out[path]

    @cached_property
    def _base_tree(self) -> Tree:
        return Tree(self._objects, self._base)

    @cached_property
    def _given(self) -> dict[str, Path]:
        worktree = self._worktree
        return given_copies(worktree.checkout, worktree.info, self._base_tree)

    @cached_property
    def _tops(self) -> set[str]:
        """The files and folders to look at, wherever links and commands lead."""
        listing = self._worktree.checkout.git.paths("ls-tree", "-z", "--name-only", self._base)
        listing += [path.partition("/")[0] for path in self._given]
        pending, tops = set(filter(names.AT_THE_TOP.fullmatch, listing)), set()
        for _ in range(_MOST_LINKS):  # they may go round in a circle
            tops |= pending
            files = [(path, top) for top in pending for path in self._files_under(top)]
            pending = {found for file in files for found in self._reached_from(*file)} - tops
        return tops

    @cached_property
    def _paths(self) -> set[str]:
        return {path for top in self._tops for path in self._files_under(top)}

    def _reached_from(self, path: str, top: str) -> Iterator[str]:
        entry = self._in_base(path) or self._entry(self._given[path])

        def read() -> bytes:
            if self._in_base(path):
                return self._objects.read(entry.oid)
            file = self._given[path]
            return link_text(file) if entry.mode == LINK else file.read_bytes()

        if entry.mode != LINK:
            yield from filter(self._in_base, self._scripts_in(path, read))
        elif target := link_target(path, read(), self._root):
            yield target + top[len(path) :]  # the link may be a folder on the way to `top`

    def _files_under(self, top: str) -> list[str]:
        """As `files_under` would find them in an untouched checkout."""
        for folder in map(str, reversed(PurePosixPath(top).parents[:-1])):
            if self._in_base(folder) or folder in self._given:
                return [folder]
        entry = self._base_tree.get(top)
        paths = [top] if self._in_base(top) else []
        if entry and entry.mode == DIRECTORY:
            paths = [c.path for c in differences(self._objects, None, entry.oid, prefix=f"{top}/")]
        tracked = [
            path
            for path in paths
            if (each := self._in_base(path)) and names.is_looked_at(path, is_link=each.mode == LINK)
        ]
        return tracked + [path for path in self._given if _is_within(path, top)]

    def _recorded_changes(self, code: str) -> list[str]:
        changes = differences(self._objects, self._base, code)
        return [
            path
            for path, old, new in changes
            if self._is_a_setting(path)
            and names.is_looked_at(path, is_link=any(e and e.mode == LINK for e in (old, new)))
        ]

    def _is_a_setting(self, path: str) -> bool:
        if names.AT_THE_TOP.fullmatch(path) or _settings_folder(path):
            return True
        return any(_is_within(path, top) or _is_within(top, path) for top in self._tops)

    def _in_base(self, path: str) -> Entry | None:
        entry = self._base_tree.get(path)
        return entry if entry and entry.mode not in (DIRECTORY, SUBMODULE) else None

    def _holds(self, tree: str, path: str) -> bool:
        entry = self._tree(tree).get(path)
        return entry is not None and entry.mode != DIRECTORY

    def _entry(self, file: Path) -> Entry:
        stamp, known = file_stamp(file), self._hashed.get(file)
        if known is None or known[0] != stamp:
            known = self._hashed[file] = stamp, entry_of(file, self._hash_name)
        return known[1]


def _settings_folder(path: str) -> str | None:
    found = names.IN_ANY_FOLDER.match(path)
    return found[0] if found else None


def _is_within(path: str, top: str) -> bool:
    return path == top or path.startswith(f"{top}/")
