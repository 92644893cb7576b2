"""How the user's commands reach whichever process holds the run's lock.

The folder is in the git directory, so nothing that an agent drops in the worktree can land in it.
"""

import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from turning_git.record.board import Draft
from turning_git.system.files import write_file


class Say(Struct, frozen=True, tag=True):
    draft: Draft
    attachments: dict[str, bytes] = {}


class Pause(Struct, frozen=True, tag=True):
    pass


class Cancel(Struct, frozen=True, tag=True):
    pass


class Extend(Struct, frozen=True, tag=True):
    rounds: int
    max_turns: int | None = None


class Decide(Struct, frozen=True, tag=True):
    approved: bool
    item: str | None = None
    """Only a clone with release 1 sends this."""
    note: str = ""
    tree: str | None = None
    """The code that the person was shown, if the ruling is to hold for no other."""


class ItemRuling(Struct, frozen=True):
    item: str
    approved: bool
    answer: str | None = None
    """A person's correction."""
    row: int | None = None
    """Where it stands in a table of rulings, if it came from one."""
    version: str | None = None
    """That of the result that the person was shown, in a table or on the page."""


class Rulings(Struct, frozen=True, tag=True):
    """They count all together, or not at all."""

    items: tuple[ItemRuling, ...]
    note: str = ""


Order = Say | Pause | Cancel | Extend | Decide | Rulings


class Answer(Struct, frozen=True):
    text: str
    hint: str = ""
    exit_code: int = 0


def new_name() -> str:
    return f"{time.time_ns():020}{uuid.uuid4().hex[:8]}"


class Inbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def send(self, order: Order, name: str | None = None) -> str:
        name = name or new_name()
        self._write(f"{name}.order", order)
        return name

    def answer_to(self, name: str) -> Answer | None:
        path = self.folder / f".{name}.answer"
        with suppress(FileNotFoundError):
            answer = msgspec.msgpack.decode(path.read_bytes(), type=Answer)
            path.unlink()
            return answer
        return None

    def orders(self) -> Iterator[tuple[str, Order]]:
        for path in sorted(self.folder.glob("*.order")):
            try:
                yield path.stem, msgspec.msgpack.decode(path.read_bytes(), type=Order)
            except (FileNotFoundError, msgspec.DecodeError):  # withdrawn, or torn by a power cut
                self.withdraw(path.stem)

    def withdraw(self, name: str) -> None:
        (self.folder / f"{name}.order").unlink(missing_ok=True)

    def answer(self, name: str, answer: Answer) -> None:
        self._write(f".{name}.answer", answer)
        self.withdraw(name)

    def _write(self, name: str, value: Order | Answer) -> None:
        draft = self.folder / f".{name}.tmp"
        write_file(draft, msgspec.msgpack.encode(value))
        draft.replace(self.folder / name)
