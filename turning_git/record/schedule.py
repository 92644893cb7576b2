"""A run's turns: those of its team, and among them those that were added to resolve conflicts."""

from collections.abc import Mapping

from msgspec import Struct

from turning_git.language import schedule
from turning_git.language.schedule import Slot
from turning_git.language.tree import Node, Team, is_within


class Schedule(Struct, frozen=True):
    team: Team
    added: Mapping[int, str]
    """Who takes each added turn, earliest first."""

    @property
    def turns(self) -> int:
        return self.team.turns + len(self.added)

    def planned(self, turns: int) -> int:
        """How many of the run's first `turns` are the team's own."""
        return turns - sum(turn <= turns for turn in self.added)

    def slot_at(self, turn: int) -> Slot:
        slot = schedule.slot_at(self.team, max(self.planned(turn), 1))
        if turn not in self.added:
            return Slot(turn, slot.leaf, slot.rounds, slot.step)
        first = schedule.next_turn_of(self.team, self.added[turn], 0)
        assert first
        own = schedule.slot_at(self.team, first)
        return Slot(turn, own.leaf, (slot.rounds[0], *own.rounds[1:]), slot.step)

    def next_turn_of(self, address: str, after: int) -> int | None:
        """The first later turn that goes to this leaf, or to a leaf of this team."""
        turns = [t for t, taker in self.added.items() if t > after and is_within(taker, address)]
        if planned := schedule.next_turn_of(self.team, address, self.planned(after)):
            turns.append(self._number_of(planned))
        return min(turns, default=None)

    def turns_of(self, member: Node, first: int) -> list[int]:
        """Those of one pass, from the turn `first` on. None is ever added inside a group."""
        turns = [first - 1]
        while len(turns) <= member.turns and (turn := self.next_turn_of(member.address, turns[-1])):
            turns.append(turn)
        return turns[1:]

    def passes_ending_at(self, turn: int, group: str | None = None) -> list[Team]:
        is_planned = turn not in self.added
        return schedule.passes_ending_at(self.team, self.planned(turn), group) if is_planned else []

    def began(self, address: str, turn: int) -> tuple[int, int]:
        """For a team around a planned turn: no turn of its pass, or of its round, is earlier."""
        in_pass, in_round = schedule.turns_before(self.team, self.planned(turn), address)
        return self._number_of(in_pass + 1), self._number_of(in_round + 1)

    def _number_of(self, planned: int) -> int:
        for turn in self.added:
            planned += turn <= planned
        return planned
