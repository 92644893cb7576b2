"""Git objects: read through one long-lived git, made in memory until they are packed."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from time import sleep
from typing import NamedTuple

from turning_git.errors import OperationalError
from turning_git.store.git import Conversation, GitError
from turning_git.store.repository import Repository

_MOST_TREES = 128
_GC_PAUSES = (0.05, 0.2, 0.5)
_READ_AHEAD = 32  # few enough that the requests always fit in the pipe


class NewObject(NamedTuple):
    kind: str
    data: bytes | None
    """None for one that git already has, but perhaps not durably."""
    path: str
    """Versions of one path make good deltas."""


@dataclass(frozen=True)
class Signature:
    name: str
    email: str
    at: str

    def __str__(self) -> str:
        seconds = int(datetime.fromisoformat(self.at).timestamp())
        return f"{self.name} <{self.email}> {seconds} +0000"


@dataclass(frozen=True)
class Commit:
    tree: str
    parents: tuple[str, ...]
    author: str
    email: str
    message: str


class MissingObject(OperationalError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"git has no object {name}",
            hint="if `git gc --prune=now` was running, just run the command again; else `git fsck`",
        )


class Objects:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.id_size = hashlib.new(repository.hash_name).digest_size
        self.new: dict[str, NewObject] = {}
        self._reader: Conversation | None = None
        self._trees: dict[str, bytes] = {}
        """The last few seen: each change to the code is walked several times."""

    def read(self, name: str) -> bytes:
        """For an object that must be there. A gc can hide it for a moment, while it swaps packs."""
        for pause in _GC_PAUSES:
            with suppress(GitError, MissingObject):
                return self._read(name)
            sleep(pause)
        return self._read(name)

    def _read(self, name: str) -> bytes:
        held = self.new.get(name)
        if held and held.data is not None:
            return held.data
        if name in self._trees:
            return self._trees[name]
        try:
            return self._ask(name)
        except (GitError, MissingObject):  # a gc may have replaced the packs under the reader
            self.close()
            return self._ask(name)

    def read_each(self, oids: Sequence[str]) -> Iterator[bytes]:
        """A second git unpacks the next ones while the caller works on this one."""
        if not oids:
            return
        with closing(self.repository.git.converse("cat-file", "--batch")) as reader:
            requests = (f"{oid}\n".encode() for oid in oids)
            reader.send(b"".join(islice(requests, _READ_AHEAD)))
            for oid in oids:
                reader.send(next(requests, b""))
                try:
                    yield _answer(reader, oid).data
                except (GitError, MissingObject):
                    yield self.read(oid)

    def find(self, name: str) -> bytes | None:
        try:
            return self._read(name)
        except MissingObject:
            return None

    def commit(self, oid: str) -> Commit:
        head, _, message = self.read(oid).decode(errors="replace").partition("\n\n")
        fields = [line.partition(" ") for line in head.split("\n")]
        parents = tuple(value for key, _, value in fields if key == "parent")
        signature = next((value for key, _, value in fields if key == "author"), "")
        author, _, email = signature.partition(">")[0].partition(" <")
        return Commit(fields[0][2], parents, author, email, message)

    def add(self, kind: str, data: bytes, path: str = "") -> str:
        digest = hashlib.new(self.repository.hash_name, b"%s %d\0" % (kind.encode(), len(data)))
        digest.update(data)
        oid = digest.hexdigest()
        if kind == "tree":
            self._remember_tree(oid, data)
        # A page keeps its first name when it is sealed, so that it stays with its versions.
        self.new[oid] = NewObject(kind, data, self.new[oid].path if oid in self.new else path)
        return oid

    def add_commit(
        self,
        tree: str,
        parent: str | None,
        author: Signature,
        message: str,
        merged: str | None = None,
    ) -> str:
        committer = Signature("turning", "turning@turning.invalid", author.at)
        parents = [f"parent {each}" for each in dict.fromkeys((parent, merged)) if each]
        lines = [f"tree {tree}", *parents, f"author {author}", f"committer {committer}"]
        return self.add("commit", "\n".join([*lines, "", message]).encode())

    def add_tag(self, name: str, commit: str, tagger: Signature, message: str) -> str:
        text = f"object {commit}\ntype commit\ntag {name}\ntagger {tagger}\n\n{message}"
        return self.add("tag", text.encode())

    def carry(self, kind: str, oid: str, path: str) -> None:
        """Have the next pack hold a copy of an object that git wrote without syncing it."""
        self.new.setdefault(oid, NewObject(kind, None, path))

    def load_carried(self, most_bytes: int) -> bool:
        """Read the carried objects into memory. False if they are too large for that."""
        for oid, new in self.new.items():
            if new.data is None:
                data = self.read(oid)
                self.new[oid] = new._replace(data=data)
                if (most_bytes := most_bytes - len(data)) < 0:
                    return False
        return True

    def drop_carried(self) -> None:
        self.new = {oid: new for oid, new in self.new.items() if new.data is not None}

    def close(self) -> None:
        if self._reader:
            self._reader.close()
            self._reader = None

    def _ask(self, name: str) -> bytes:
        if self._reader is None:
            self._reader = self.repository.git.converse("cat-file", "--batch")
        self._reader.send(name.encode() + b"\n")
        oid, kind, data = _answer(self._reader, name)
        if kind == "tree":
            self._remember_tree(oid, data)
        return data

    def _remember_tree(self, oid: str, data: bytes) -> None:
        self._trees[oid] = data
        if len(self._trees) > _MOST_TREES:
            del self._trees[next(iter(self._trees))]


class _Answer(NamedTuple):
    oid: str
    kind: str
    data: bytes


def _answer(reader: Conversation, name: str) -> _Answer:
    *oid, kind, size = reader.read_line().split()
    if not size.isdigit():
        raise MissingObject(name)
    return _Answer(oid[0].decode(), kind.decode(), reader.read(int(size) + 1)[:-1])
