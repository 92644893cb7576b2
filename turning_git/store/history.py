"""Reading a log branch."""

from collections.abc import Iterator

from turning_git.record import events
from turning_git.record.events import AnyEvent, DamagedRecord
from turning_git.record.format.layout import EVENTS, RUN_DIR, SEALED_EVENTS
from turning_git.store.objects.database import Objects
from turning_git.store.objects.trees import Difference, Tree, differences


class History:
    """The record as one commit has it."""

    def __init__(self, objects: Objects, tip: str) -> None:
        self.objects = objects
        self.tip = tip
        self._root = Tree(objects, objects.commit(tip).tree)

    def read(self, path: str) -> bytes | None:
        entry = self._root.get(f"{RUN_DIR}/{path}")
        return self.objects.read(entry.oid) if entry else None

    def pages(self) -> Iterator[bytes]:
        for number, page in enumerate(self._pages()):
            if number == 0:
                events.require_known_format(page)
            yield page

    def events(self) -> Iterator[AnyEvent]:
        return (event for page in self.pages() for event in events.decode(page))

    def events_since(self, earlier: "History | None") -> Iterator[AnyEvent]:
        """Whole pages of them, so they may begin with some that the earlier commit had."""
        sealed = self.files(SEALED_EVENTS, since=earlier)
        pages = [self.objects.read(page.new.oid) for page in sealed if page.new]
        pages.append(self.read(EVENTS) or b"")
        return (event for page in pages for event in events.decode(page))

    def files(self, folder: str = "", since: "History | None" = None) -> Iterator[Difference]:
        """The record's files, or those that differ from an earlier commit's."""
        old, new = (h._folder(folder) if h else None for h in (since, self))
        return differences(self.objects, old, new, prefix=f"{folder}/" if folder else "")

    def code(self) -> str:
        """The tree of the code alone. A clone of only the log does not have it, so it is made."""
        return without_record(self.objects, self._root.write())

    def commits(self, base: str) -> list[str]:
        """Oldest first, so that event N is at index N - 1."""
        arguments = ("rev-list", "--first-parent", "--reverse", self.tip, f"^{base}")
        return self.objects.repository.git.text(*arguments).split()

    def _pages(self) -> Iterator[bytes]:
        sealed = [page.new.oid for page in self.files(SEALED_EVENTS) if page.new]
        yield from self.objects.read_each(sealed)
        newest = self.read(EVENTS)
        if newest is None:
            raise DamagedRecord(f"commit {self.tip[:12]} has no {RUN_DIR}/{EVENTS}")
        yield newest

    def _folder(self, folder: str) -> str | None:
        entry = self._root.get(f"{RUN_DIR}/{folder}".rstrip("/"))
        return entry.oid if entry else None


def without_record(objects: Objects, tree: str) -> str:
    root = Tree(objects, tree)
    if root.get(RUN_DIR):
        root.set(RUN_DIR, None)
    return root.write()
