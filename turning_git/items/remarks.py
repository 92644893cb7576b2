"""What is no fault in a list, and yet should not pass in silence."""

from collections.abc import Collection, Iterable, Iterator

from turning_git.items.entries import ItemEntry
from turning_git.record.items import field_named
from turning_git.views.text import counted, listed


class Remarks:
    def __init__(self, optional: Collection[str]) -> None:
        self.repeats: list[int] = []
        self._short: list[int] = []
        self._unseen = list(optional)

    def watching(self, entries: Iterable[ItemEntry]) -> Iterator[ItemEntry]:
        for entry in entries:
            self._short += [entry.line] if entry.is_short else []
            self._unseen = [name for name in self._unseen if not field_named(name, entry.fields)]
            yield entry

    def sentences(self, unit: str) -> Iterator[str]:
        if self.repeats:
            rows = counted(len(self.repeats), "identical row")
            yield f"merged {rows} with the first of the kind ({_places(unit, self.repeats)})"
        if self._short:
            rows = counted(len(self._short), "short row")
            yield f"took the missing last cells of {rows} as empty ({_places(unit, self._short)})"
        for name in self._unseen:
            yield f"no item has the field {name!r}"


def _places(unit: str, numbers: list[int]) -> str:
    first = listed([str(number) for number in numbers[:5]], len(numbers))
    return f"{unit}s {first}" if len(numbers) > 1 else f"{unit} {first}"
