"""A group under way. Each member has a state of its own, in which the others have done nothing.

So all that works on a run's state, from prompts to the verdict, works on a member's unchanged.
"""

from copy import copy
from dataclasses import dataclass, fields

from turning_git.language.tree import Team
from turning_git.record.state import State

# What a member keeps to itself until the join. Every other field is the run's, such as what has
# been spent: reading or setting one on a member does so on the run.
_OWN = frozenset(
    {
        *("member", "group", "code", "work", "changes", "whole_change", "merged"),
        *("acceptance", "accepted_code", "ever_passed", "flaky", "round_doubts", "revisions"),
        *("objections", "approved", "dismissed", "joins", "disregarded", "not_joined"),
        *("last_actor", "code_before_interruption", "unrecorded", "left_out", "agent_settings"),
        *("news", "requests", "unheard", "parts", "decisions", "message_number", "message_stride"),
    }
)


class MemberState(State):
    def __init__(self, parent: State, address: str, turns: list[int]) -> None:
        self._run = parent.whole_run
        for name in _OWN:
            setattr(self, name, copy(getattr(parent, name)))
        self.requests = {id_: copy(request) for id_, request in parent.requests.items()}
        self.revisions = [copy(revision) for revision in parent.revisions]
        self.member, self.group = address, None
        self.address = address
        self.turns = turns
        """Its own in this pass, in the order in which they are due."""
        self.total_known = parent.turns_known
        self.merged_with = parent.code
        """The newest of others' code that its own is built on."""
        self.seen: list[int] = [*parent.seen] if isinstance(parent, MemberState) else []
        """The `seq` of each event that it may know of, since the outermost group started."""

    @property
    def whole_run(self) -> State:
        return self._run

    @property
    def due_turn(self) -> int | None:
        return next((turn for turn in self.turns if turn not in self.outcomes), None)

    @property
    def is_finished(self) -> bool:
        return self.due_turn is None and self.group is None

    @property
    def turns_known(self) -> int:
        return max([self.total_known, *self.turns])

    @property
    def current_turn(self) -> int:
        return self.due_turn or self.turns[-1]

    @property
    def acting(self) -> str | None:
        attempt = self.in_flight.get(self.current_turn)
        return attempt.address if attempt else None


def _of_the_run(name: str) -> property:
    return property(
        lambda member: getattr(member.whole_run, name),
        lambda member, value: setattr(member.whole_run, name, value),
    )


for _name in {each.name for each in fields(State)} - _OWN:
    setattr(MemberState, _name, _of_the_run(_name))


@dataclass
class OpenGroup:
    node: Team
    seq: int
    """Of its `group_started`."""
    first_turn: int
    start: MemberState
    """That of a member who does nothing, against which the others are compared at the join."""
    members: list[MemberState]
    message_stride: int
    """The one to go back to."""

    @property
    def is_finished(self) -> bool:
        return all(member.is_finished for member in self.members)

    @property
    def last_turn(self) -> int:
        return max(turn for member in self.members for turn in member.turns)


def due_turns(state: State) -> list[int]:
    """Those that could begin now. A group that has not started shows only its first."""
    if state.group:
        return sorted(turn for member in state.group.members for turn in due_turns(member))
    return [turn] if (turn := state.due_turn) else []


def open_members(state: State) -> list[MemberState]:
    """At any depth, each before those inside it."""
    members = state.group.members if state.group else []
    return [each for member in members for each in (member, *open_members(member))]
