"""Who acts on which turn. All of it is arithmetic on the tree, so no schedule is ever expanded."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

from turning_git.language.tree import Leaf, Node, Team, ancestors, find, position_of


@dataclass(frozen=True, slots=True)
class Slot:
    """One turn. `rounds` holds the 1-based round of each team around the leaf, root first."""

    turn: int
    leaf: Leaf
    rounds: tuple[int, ...]


def slot_at(team: Team, turn: int) -> Slot:
    """IndexError unless the turn is between 1 and `team.turns`."""
    if not 1 <= turn <= team.turns:
        raise IndexError("the schedule has no such turn")
    *around, (leaf, _) = _descend(team, turn)
    assert isinstance(leaf, Leaf)
    rounds = (done // node.turns_per_round + 1 for node, done in around if isinstance(node, Team))
    return Slot(turn, leaf, tuple(rounds))


def first_slots(team: Team, limit: int) -> list[Slot]:
    return [slot_at(team, turn) for turn in range(1, min(limit, team.turns) + 1)]


def next_turn_of(team: Team, address: str, after: int) -> int | None:
    """The first turn later than `after` that goes to this leaf, or to a leaf of this team."""
    target = find(team, address)
    if target is None:
        return None
    path: list[Node] = [*ancestors(team, address), target]
    steps = [
        (outer, outer.starts[position_of(inner.address) - 1])
        for outer, inner in pairwise(path)
        if isinstance(outer, Team)
    ]
    done = _done_before_next(steps, target, max(after, 0))
    return None if done is None else done + 1


def passes_ending_at(team: Team, turn: int) -> list[Team]:
    """The nested teams that finish their last round with this turn, innermost first."""
    if not 1 <= turn <= team.turns:
        return []
    return [
        node
        for node, done in reversed(_descend(team, turn)[1:])
        if isinstance(node, Team) and done == node.turns - 1
    ]


def _descend(team: Team, turn: int) -> list[tuple[Node, int]]:
    """Each node from the root to the turn's leaf, with the turns done in its current pass."""
    node: Node = team
    done = turn - 1
    path = [(node, done)]
    while isinstance(node, Team):
        done %= node.turns_per_round
        index = bisect_right(node.starts, done) - 1
        done -= node.starts[index]
        node = node.members[index]
        path.append((node, done))
    return path


def _done_before_next(steps: list[tuple[Team, int]], target: Node, done: int) -> int | None:
    """How many turns of this pass precede the target's next one, given that `done` are over.

    Each step is a team on the way down, and where in its round the next step begins.
    """
    if not steps:
        return done if done < target.turns else None
    (team, start), *deeper = steps
    current, done_in_round = divmod(done, team.turns_per_round)
    for round_index, skipped in ((current, max(done_in_round - start, 0)), (current + 1, 0)):
        if round_index >= team.rounds:
            break
        inside = _done_before_next(deeper, target, skipped)
        if inside is not None:
            return round_index * team.turns_per_round + start + inside
    return None
