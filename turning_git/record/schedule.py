"""A run's turns: those of its team, and among them those that were added to resolve conflicts."""

from collections.abc import Mapping
from dataclasses import dataclass

from turning_git.language import schedule
from turning_git.language.schedule import Slot
from turning_git.language.tree import Team, is_within


@dataclass(frozen=True)
class Schedule:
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
            return Slot(turn, slot.leaf, slot.rounds)
        first = schedule.next_turn_of(self.team, self.added[turn], 0)
        assert first
        own = schedule.slot_at(self.team, first)
        return Slot(turn, own.leaf, (slot.rounds[0], *own.rounds[1:]))

    def next_turn_of(self, address: str, after: int) -> int | None:
        """The first later turn that goes to this leaf, or to a leaf of this team."""
        turns = [t for t, taker in self.added.items() if t > after and is_within(taker, address)]
        if planned := schedule.next_turn_of(self.team, address, self.planned(after)):
            for turn in self.added:
                planned += turn <= planned
            turns.append(planned)
        return min(turns, default=None)

    def passes_ending_at(self, turn: int) -> list[Team]:
        is_planned = turn not in self.added
        return schedule.passes_ending_at(self.team, self.planned(turn)) if is_planned else []
