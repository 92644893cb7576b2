"""What the engine asks of a mode."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

from turning_git.record.agents import Agent
from turning_git.record.events import AttemptRecorded, Event, LooseEnd, Standing
from turning_git.record.items import Item
from turning_git.record.rules import Check, Judgement, Rule
from turning_git.record.state import State


@dataclass(frozen=True)
class Assignment:
    turn: int
    address: str
    agent: Agent
    rules: tuple[Rule, ...]
    """The rules that judge this turn whatever it does."""
    item: Item | None = None
    keeps_session: bool = True

    @property
    def item_id(self) -> str | None:
        return self.item.id if self.item else None


@dataclass(frozen=True)
class Examination:
    """What a mode's own rules make of an attempt's messages."""

    checks: tuple[Check, ...] = ()
    part: tuple[str, ...] = ()


@dataclass(frozen=True)
class Publication:
    sender: str
    name: str
    data: bytes


class Mode(Protocol):
    checks_every_change: bool
    """Whether the acceptance rules also run after each turn that changed code."""

    def upcoming(self, state: State) -> Iterator[Assignment]:
        """The turns that could begin now, in order."""

    def envelope(self, state: State, assignment: Assignment, *, cold: bool) -> str: ...

    def examine(self, state: State, turn: int, read: Callable[[str], str | None]) -> Examination:
        """`read` gives a file of the recorded code."""

    def keeps_code(self, state: State, judgement: Judgement, standing: Standing) -> bool:
        """Whether the edits of a turn that ends this way stay in the code."""

    def follow_ups(self, state: State, recorded: AttemptRecorded) -> Iterator[Event | Publication]:
        """Events that are committed together with an attempt. Each is folded before the next."""

    def criteria(self, state: State) -> list[Check]:
        """The mode's own conditions of completion, beside the acceptance rules."""

    def doubts(self, state: State) -> list[LooseEnd]:
        """What keeps a pass from counting without a person's word."""
