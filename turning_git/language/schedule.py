"""Who acts on which turn. All of it is arithmetic on the tree, so no schedule is ever expanded.

A step is the turns that may happen at once. Turns are numbered by step, and then by address.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

from turning_git.language.tree import Leaf, Node, Team, ancestors, find, is_within, position_of


@dataclass(frozen=True, slots=True)
class Slot:
    """One turn. `rounds` holds the 1-based round of each team around the leaf, root first."""

    turn: int
    leaf: Leaf
    rounds: tuple[int, ...]
    step: int


def slot_at(team: Team, turn: int) -> Slot:
    """IndexError unless the turn is between 1 and `team.turns`."""
    if not 1 <= turn <= team.turns:
        raise IndexError("the schedule has no such turn")
    slots = _slots_in_step(team, _steps_before(team, turn - 1))
    return next(slot for slot in slots if slot.turn == turn)


def first_slots(team: Team, limit: int) -> list[Slot]:
    slots = (slot for done in range(team.steps) for slot in _slots_in_step(team, done))
    return list(takewhile(lambda slot: slot.turn <= limit, slots))


def next_turn_of(team: Team, address: str, after: int) -> int | None:
    """The first turn later than `after` that goes to this leaf, or to a leaf of this team."""
    target = find(team, address)
    if target is None or after >= team.turns:
        return None
    path: list[Node] = [*ancestors(team, address), target]
    way_down = [
        (outer, outer.step_starts[position_of(inner.address) - 1])
        for outer, inner in pairwise(path)
        if isinstance(outer, Team)
    ]
    earliest = _steps_before(team, max(after, 0))
    while (done := _done_before_next(way_down, target, earliest)) is not None:
        for slot in _slots_in_step(team, done):
            if slot.turn > after and is_within(slot.leaf.address, address):
                return slot.turn
        earliest = done + 1
    return None


def passes_ending_at(team: Team, turn: int, group: str | None = None) -> list[Team]:
    """The nested teams that finish their last round with this turn, innermost first.

    Or those that finish when a `group` around the turn is joined.
    """
    if not 1 <= turn <= team.turns:
        return []
    slot, ending = slot_at(team, turn), []
    inner = group or slot.leaf.address
    around = list(zip(ancestors(team, inner), slot.rounds, strict=False))
    for outer, round_ in reversed(around[1:]):
        if outer.is_group or round_ < outer.rounds or outer.members[-1].address != inner:
            break
        ending.append(outer)
        inner = outer.address
    return ending


def turns_before(team: Team, turn: int, address: str) -> tuple[int, int]:
    """For a team around a turn: the turns in all steps before its pass, and before its round."""
    slot = slot_at(team, turn)
    done = slot.step - 1
    for outer, inner in pairwise(ancestors(team, slot.leaf.address)):
        if outer.address == address:
            break
        done = done % outer.steps_per_round - outer.step_starts[position_of(inner.address) - 1]
    inside = find(team, address)
    assert isinstance(inside, Team)
    in_round = done % inside.steps_per_round
    return _turns_in(team, slot.step - 1 - done), _turns_in(team, slot.step - 1 - in_round)


def _slots_in_step(team: Team, done: int) -> Iterator[Slot]:
    """Those of the step that follows the first `done`."""
    for turn, (leaf, rounds) in enumerate(_acting(team, done, ()), _turns_in(team, done) + 1):
        yield Slot(turn, leaf, rounds, done + 1)


def _acting(
    node: Node, done: int, rounds: tuple[int, ...]
) -> Iterator[tuple[Leaf, tuple[int, ...]]]:
    if isinstance(node, Leaf):
        yield node, rounds
    elif node.is_group:
        for member in (member for member in node.members if done < member.steps):
            yield from _acting(member, done, (*rounds, 1))
    else:
        past, index, inside = _locate(node.step_starts, done)
        yield from _acting(node.members[index], inside, (*rounds, past + 1))


def _turns_in(node: Node, steps: int) -> int:
    """How many turns its first steps hold."""
    if isinstance(node, Leaf) or node.steps == node.turns or not 0 < steps < node.steps:
        return steps if steps < node.steps else node.turns
    if node.is_group:
        return sum(_turns_in(member, steps) for member in node.members)
    past, index, inside = _locate(node.step_starts, steps)
    return past * node.turns_per_round + node.starts[index] + _turns_in(node.members[index], inside)


def _steps_before(node: Node, turns: int) -> int:
    """How many steps are over before the one that holds the turn after the first `turns`."""
    if isinstance(node, Leaf) or node.steps == node.turns:
        return turns
    if not node.is_group:
        past, index, inside = _locate(node.starts, turns)
        earlier = past * node.steps_per_round + node.step_starts[index]
        return earlier + _steps_before(node.members[index], inside)
    # Not `bisect`, which takes no number larger than a machine word.
    low, high = 0, min(turns, node.steps - 1)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if _turns_in(node, middle) <= turns else (low, middle - 1)
    return low


def _locate(starts: tuple[int, ...], done: int) -> tuple[int, int, int]:
    """The rounds that are over, the index of the member that is next, and how far it has got."""
    past, in_round = divmod(done, starts[-1])
    index = bisect_right(starts, in_round) - 1
    return past, index, in_round - starts[index]


def _done_before_next(way_down: list[tuple[Team, int]], target: Node, done: int) -> int | None:
    """How many steps of this pass precede the target's next one, given that `done` are over.

    `way_down` has each team above the target, and where in its round the next one begins.
    """
    if not way_down:
        return done if done < target.steps else None
    (team, start), *deeper = way_down
    current, done_in_round = divmod(done, team.steps_per_round)
    for round_index, skipped in ((current, max(done_in_round - start, 0)), (current + 1, 0)):
        if round_index >= team.rounds:
            break
        inside = _done_before_next(deeper, target, skipped)
        if inside is not None:
            return round_index * team.steps_per_round + start + inside
    return None
