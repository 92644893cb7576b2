"""What differs between a team and a quest. `modes` has the answers, and `State.mode` gives them."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from turning_git.record.agents import Agent
from turning_git.record.events import AttemptRecorded, Event, Joined, LooseEnd, Standing
from turning_git.record.format.pages import Read
from turning_git.record.items import Item
from turning_git.record.rules import Check, Judgement, Rule

if TYPE_CHECKING:
    from turning_git.record.state import State


class Assignment(Struct, frozen=True):
    turn: int
    address: str
    agent: Agent
    rules: tuple[Rule, ...]
    """The rules that judge this turn whatever it does."""
    item: Item | None = None

    @property
    def item_id(self) -> str | None:
        return self.item.id if self.item else None


class Examination(Struct, frozen=True):
    """What a mode's own rules make of an attempt's messages."""

    checks: tuple[Check, ...] = ()
    part: tuple[str, ...] = ()


class Publication(Struct, frozen=True):
    sender: str
    name: str
    data: bytes


class Mode(Protocol):
    has_items: bool
    """Whether its turns work through a list."""
    keeps_sessions: bool
    """Whether its agents remember their turns, and hear each other's results and messages."""
    holds_edits: bool
    """Whether a turn's edits count only once it has passed."""
    lands_in_part: bool
    """Whether what has passed may land although the whole has not."""
    export: str | None
    """The file in the user's checkout that it keeps current."""
    checks_every_change: bool
    """Whether the acceptance rules also run after each turn that changed code."""

    def turns_total(self, state: "State") -> int: ...

    def assignment(self, state: "State", turn: int) -> Assignment: ...

    def upcoming(self, state: "State") -> Iterator[Assignment]:
        """The turns that could begin now, in order."""

    def envelope(
        self, state: "State", assignment: Assignment, read: Read, *, cold: bool
    ) -> str: ...

    def examine(self, state: "State", turn: int, read: Callable[[str], str | None]) -> Examination:
        """`read` gives a file of the recorded code."""

    def keeps_code(self, state: "State", judgement: Judgement, standing: Standing) -> bool:
        """Whether the edits of a turn that ends this way stay in the code."""

    def follow_ups(
        self, state: "State", recorded: AttemptRecorded | Joined
    ) -> Iterator[Event | Publication]:
        """Events that are committed with an attempt or a join. Each is folded before the next."""

    def criteria(self, state: "State") -> list[Check]:
        """The mode's own conditions of completion, beside the acceptance rules."""

    def doubts(self, state: "State") -> list[LooseEnd]:
        """What keeps a pass from counting without a person's word."""

    def result(self, state: "State", checks: Sequence[Check]) -> str:
        """How the run has fared, in a few words."""

    def require_rounds(self) -> None:
        """Raise unless `extend` can apply."""

    def require_independent_turns(self) -> None:
        """Raise unless `--jobs` can apply."""
