"""A turn's place in a review, and what a protocol must provide."""

from collections.abc import Callable
from typing import Protocol

from msgspec import Struct

from turning_git.language.tree import Team, parent_of, position_of, team_around
from turning_git.record.events import Message
from turning_git.record.rules import Fact
from turning_git.record.state import Result, State

ReadCode = Callable[[str], str | None]


class ReviewTurn(Struct, frozen=True):
    team: Team
    address: str
    turn: int
    round: int
    pass_began: int
    round_began: int

    @classmethod
    def at(cls, state: State, turn: int) -> "ReviewTurn":
        slot = state.schedule.slot_at(turn)
        address = slot.leaf.address
        team = team_around(state.team, address)
        began = (
            (turn, turn) if turn in state.conflicted else state.schedule.began(team.address, turn)
        )
        return cls(team, address, turn, slot.rounds[team.address.count("/")], *began)

    @property
    def place_in_group(self) -> int | None:
        """From 1, for a reviewer that works beside others."""
        return None if parent_of(self.address) == self.team.address else position_of(self.address)

    @property
    def is_last_member(self) -> bool:
        return self.address == self.team.members[-1].address

    @property
    def is_last_turn(self) -> bool:
        return self.is_last_member and self.round == self.team.rounds


class Sent(Struct, frozen=True):
    """A turn's messages, oldest first. A retry need only send again what was wrong."""

    all: list[Message]
    this_try: list[Message]

    @classmethod
    def by(cls, state: State, at: ReviewTurn) -> "Sent":
        messages, judged_at = [], 0
        for news in reversed(state.news):
            if isinstance(news, Result):
                if news.event.turn < at.turn:
                    break
                judged_at = max(judged_at, news.seq)
            elif isinstance(news, Message) and news.sender == at.address and not news.out_of_turn:
                messages.append(news)
        return cls(messages[::-1], [m for m in reversed(messages) if m.seq > judged_at])


class Examined(Struct, frozen=True):
    faults: dict[str, list[Fact]]
    """Every rule that applied, with its facts if it fired."""
    part: list[Message]
    """The messages that count if none did. The first is the main one."""


class ReviewProtocol(Protocol):
    """A module in this package, with a template of the same name."""

    CRITERION: str
    SIZES: range

    def brief(self, state: State, at: ReviewTurn) -> dict[str, object]:
        """The values for its template."""

    def examine(self, state: State, at: ReviewTurn, sent: Sent, read: ReadCode) -> Examined: ...
