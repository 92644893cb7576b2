"""A parsed expression, and ways to find things in it by address."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import ClassVar, Literal, TypeAlias

ROOT = "root"
Kind = Literal["team", "parallel", "best"]
_SHORT_NAMES = {"team": "t", "parallel": "p", "best": "best"}


@dataclass(frozen=True, slots=True)
class Leaf:
    """One agent."""

    address: str
    model: str
    label: str | None

    leaves: ClassVar[int] = 1
    turns: ClassVar[int] = 1
    steps: ClassVar[int] = 1

    @property
    def title(self) -> str:
        return f"{self.model}:{self.label}" if self.label else self.model


@dataclass(frozen=True, slots=True)
class Team:
    """Members that act in order, `rounds` times over. A goal of None is inherited.

    One of another kind is a group: its members act side by side, for one round.
    """

    address: str
    label: str | None
    goal: str | None
    rounds: int
    members: tuple["Node", ...]
    kind: Kind = "team"
    leaves: int = field(init=False, repr=False, compare=False)
    turns: int = field(init=False, repr=False, compare=False)
    steps: int = field(init=False, repr=False, compare=False)
    # The turns that pass in a round before each member starts; the last is the round's length.
    starts: tuple[int, ...] = field(init=False, repr=False, compare=False)
    # The same in steps. In a group, all start at once.
    step_starts: tuple[int, ...] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        starts = tuple(accumulate((member.turns for member in self.members), initial=0))
        lengths = [member.steps for member in self.members]
        at_once = (*[0] * len(lengths), max(lengths))
        step_starts = at_once if self.is_group else tuple(accumulate(lengths, initial=0))
        object.__setattr__(self, "starts", starts)
        object.__setattr__(self, "step_starts", step_starts)
        object.__setattr__(self, "turns", self.rounds * starts[-1])
        object.__setattr__(self, "steps", self.rounds * step_starts[-1])
        object.__setattr__(self, "leaves", sum(member.leaves for member in self.members))

    @property
    def title(self) -> str:
        return _SHORT_NAMES[self.kind] + (f":{self.label}" if self.label else "")

    @property
    def is_group(self) -> bool:
        return self.kind != "team"

    @property
    def turns_per_round(self) -> int:
        return self.starts[-1]

    @property
    def steps_per_round(self) -> int:
        return self.step_starts[-1]


Node: TypeAlias = Leaf | Team


def member_address(team_address: str, position: int) -> str:
    return f"{team_address}/{position:02}"


def position_of(address: str) -> int:
    """A member's 1-based place in its team."""
    return int(address.rpartition("/")[2])


def parent_of(address: str) -> str:
    """The enclosing team's address; empty for the root."""
    return address.rpartition("/")[0]


def is_within(address: str, team_address: str) -> bool:
    # The slash keeps root/100 out of root/10.
    return address == team_address or address.startswith(f"{team_address}/")


def walk(team: Team) -> Iterator[Node]:
    """Every node in written order, each team before its members."""
    pending: list[Node] = [team]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Team):
            pending.extend(reversed(node.members))


def leaves_of(team: Team) -> list[Leaf]:
    return [node for node in walk(team) if isinstance(node, Leaf)]


def groups_in(team: Team) -> list[Team]:
    return [node for node in walk(team) if isinstance(node, Team) and node.is_group]


def teammates(team: Team) -> list[Node]:
    """Its members, with each group replaced by those in it."""
    return [
        each
        for member in team.members
        for each in (
            teammates(member) if isinstance(member, Team) and member.is_group else [member]
        )
    ]


def find(team: Team, address: str) -> Node | None:
    """The node at exactly this address. Any text is safe to ask for."""
    if not is_within(address, team.address):
        return None
    node: Node = team
    for step in address[len(team.address) :].split("/")[1:]:
        # The length test spares int() a number that it would refuse to read.
        if isinstance(node, Leaf) or not step.isdecimal() or len(step) > 9:
            return None
        if not 1 <= int(step) <= len(node.members):
            return None
        node = node.members[int(step) - 1]
    return node if node.address == address else None


def ancestors(team: Team, address: str) -> list[Team]:
    """The teams and groups around a node, outermost first. KeyError if there is no such node."""
    if find(team, address) is None:
        raise KeyError(address)
    around: list[Team] = []
    node: Node = team
    for step in address[len(team.address) :].split("/")[1:]:
        assert isinstance(node, Team)
        around.append(node)
        node = node.members[int(step) - 1]
    return around


def team_around(team: Team, address: str) -> Team:
    """The team that a node belongs to, whatever groups lie between them."""
    return next(outer for outer in reversed(ancestors(team, address)) if not outer.is_group)


def goal_of(team: Team, address: str) -> str:
    """The node's own goal, or else that of the nearest team around it that has one."""
    for node in (find(team, address), *reversed(ancestors(team, address))):
        if isinstance(node, Team) and node.goal is not None:
            return node.goal
    raise ValueError(f"{team.address} has no goal; ask from the root")


def with_goal(team: Team, goal: str) -> Team:
    return replace(team, goal=goal)


def with_rounds(team: Team, rounds: int, address: str = ROOT) -> Team:
    """`address` names the team itself, or one that is nested in it."""
    if team.address == address:
        return replace(team, rounds=rounds)
    members = (with_rounds(m, rounds, address) if isinstance(m, Team) else m for m in team.members)
    return replace(team, members=tuple(members))
