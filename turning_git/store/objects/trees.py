"""Reading, editing and comparing trees without an index."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from turning_git.store.objects.database import Objects

FILE, LINK, DIRECTORY, SUBMODULE = "100644", "120000", "40000", "160000"


class Entry(NamedTuple):
    mode: str
    oid: str


class Difference(NamedTuple):
    path: str
    old: Entry | None
    new: Entry | None


class Tree:
    """An editable tree that loads only the folders that are touched."""

    def __init__(self, objects: Objects, oid: str | None = None, path: str = "") -> None:
        self._objects = objects
        self._path = path
        self._oid = oid
        # Keyed as git sorts them: a folder's name counts as ending in a slash.
        self._rows = {**_rows(objects, oid)}
        self._in_order = True
        self._folders: dict[bytes, Tree] = {}

    def get(self, path: str) -> Entry | None:
        name, _, rest = path.partition("/")
        key = os.fsencode(name)
        if rest:
            known = key + b"/" in self._rows or key + b"/" in self._folders
            return self._folder(name).get(rest) if known else None
        row = self._rows.get(key) or self._rows.get(key + b"/")
        return _entry(self._objects, row) if row else None

    def read(self, path: str) -> bytes | None:
        """None unless there is a file at the path."""
        entry = self.get(path)
        is_file = entry is not None and entry.mode not in (DIRECTORY, SUBMODULE)
        return self._objects.read(entry.oid) if entry and is_file else None

    def set(self, path: str, entry: Entry | None) -> bool:
        """None removes the path, and any folders that this leaves empty.

        Returns whether the path now has another file than before.
        """
        name, _, rest = path.partition("/")
        self._oid = None
        key = os.fsencode(name)
        if rest:
            if entry:
                self._put(key, None)  # a file gives way to a folder of its name
            return self._folder(name).set(rest, entry)
        before = self._rows.get(key)
        self._folders.pop(key + b"/", None)
        is_folder = entry is not None and entry.mode == DIRECTORY
        self._put(key, None if is_folder else entry)
        self._put(key + b"/", entry if is_folder else None)
        return self._rows.get(key) != before

    def apply(self, changes: Iterable[Difference]) -> "Tree":
        """Removals go first, since a file may give way to a folder of the same name."""
        for path, _, entry in sorted(changes, key=lambda change: change.new is not None):
            self.set(path, entry)
        return self

    def write(self) -> str:
        if self._oid is None:
            for key, folder in self._folders.items():
                if folder._oid is None:
                    folder.write()
                    self._put(key, Entry(DIRECTORY, folder.write()) if folder._rows else None)
            if not self._in_order:
                self._rows, self._in_order = dict(sorted(self._rows.items())), True
            self._oid = self._objects.add("tree", b"".join(self._rows.values()), self._path)
        return self._oid

    def _put(self, key: bytes, entry: Entry | None) -> None:
        if entry is None:
            self._rows.pop(key, None)
            return
        self._in_order &= key in self._rows
        mode, oid = entry.mode.encode(), bytes.fromhex(entry.oid)
        self._rows[key] = b"%s %s\0%s" % (mode, key.removesuffix(b"/"), oid)

    def _folder(self, name: str) -> "Tree":
        key = os.fsencode(name) + b"/"
        if key not in self._folders:
            oid = _entry(self._objects, self._rows[key]).oid if key in self._rows else None
            self._folders[key] = Tree(self._objects, oid, f"{self._path}{name}/")
        return self._folders[key]


def differences(
    objects: Objects, old: str | None, new: str | None, *, folders: bool = False, prefix: str = ""
) -> Iterator[Difference]:
    """Each file that differs between two trees; with `folders`, each folder that does too."""
    if old == new:
        return
    before, after = _rows(objects, old), _rows(objects, new)
    for key in sorted({key for key, _ in before.items() ^ after.items()}):
        path = prefix + os.fsdecode(key.removesuffix(b"/"))
        was, now = (_entry(objects, rows[key]) if key in rows else None for rows in (before, after))
        if folders or not key.endswith(b"/"):
            yield Difference(path, was, now)
        if key.endswith(b"/"):
            older, newer = was.oid if was else None, now.oid if now else None
            yield from differences(objects, older, newer, folders=folders, prefix=f"{path}/")


def carry_new_objects(objects: Objects, old: str | None, new: str) -> None:
    """Have the next pack hold all that `new` needs beyond `old`, whoever wrote it and however."""
    objects.carry("tree", new, "")
    for path, _, entry in differences(objects, old, new, folders=True):
        if entry and entry.mode != SUBMODULE:
            objects.carry("tree" if entry.mode == DIRECTORY else "blob", entry.oid, path)


def _rows(objects: Objects, oid: str | None) -> Mapping[bytes, bytes]:
    return _parsed(objects.read(oid) if oid else b"", objects.id_size)


@lru_cache(maxsize=32)  # each change to the code is walked several times
def _parsed(data: bytes, id_size: int) -> Mapping[bytes, bytes]:
    rows, start = {}, 0
    while start < len(data):
        name_end = data.index(b"\0", start)
        mode, _, name = data[start:name_end].partition(b" ")
        end = name_end + 1 + id_size
        rows[name + b"/" if mode.lstrip(b"0") == b"40000" else name] = data[start:end]
        start = end
    return rows


def _entry(objects: Objects, row: bytes) -> Entry:
    return Entry(row[: row.index(b" ")].decode().lstrip("0"), row[-objects.id_size :].hex())
