"""What `turning plan` shows: the counts, the tree and the start of the schedule."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from turning_git.language.schedule import Slot, first_slots
from turning_git.language.tree import Leaf, Node, Team, goal_of
from turning_git.views.text import one_line

_GOAL_WIDTH = 60
_TITLE_WIDTH = 60
# A longer cell sticks out, rather than widening thousands of other rows.
_WIDEST_COLUMN = 40
GROUP_NOTES = {"parallel": "at once, then merged", "best": "at once, and one is kept"}


def plan_data(team: Team, limit: int = 1000) -> dict[str, Any]:
    """The JSON form. Rows with the same goal share one string, however long it is."""
    shown = first_slots(team, limit)
    return {
        "leaves": team.leaves,
        "turns": team.turns,
        "steps": team.steps,
        "tree": _node_data(team),
        "truncated": len(shown) < team.turns,
        "schedule": [
            {
                "turn": slot.turn,
                "step": slot.step,
                "address": slot.leaf.address,
                "model": slot.leaf.model,
                "label": slot.leaf.label,
                "goal": goal_of(team, slot.leaf.address),
            }
            for slot in shown
        ],
    }


def plan_text(team: Team, limit: int = 1000) -> str:
    """The text form, with no final line break."""
    shown = first_slots(team, limit)
    steps = f", {_count(team.steps, 'step')}" if team.steps < team.turns else ""
    sections = [
        f"{_count(team.leaves, 'agent')}, {_count(team.turns, 'turn')}{steps}",
        "\n".join(_aligned(list(_tree_rows(team, "", "")))),
        *_round_sections(team, shown),
    ]
    if len(shown) < team.turns:
        left_out = _count(team.turns - len(shown), "more turn")
        sections.append(f"... and {left_out}; raise --limit to list more")
    return "\n\n".join(sections)


def _node_data(node: Node) -> dict[str, Any]:
    if isinstance(node, Leaf):
        return {"kind": "leaf", "address": node.address, "model": node.model, "label": node.label}
    return {
        "kind": node.kind,
        "address": node.address,
        "label": node.label,
        "goal": node.goal,
        "rounds": node.rounds,
        "leaves": node.leaves,
        "turns": node.turns,
        "steps": node.steps,
        "members": [_node_data(member) for member in node.members],
    }


def _tree_rows(node: Node, branch: str, indent: str) -> Iterator[tuple[str, ...]]:
    name = branch + one_line(node.title, _TITLE_WIDTH)
    if isinstance(node, Leaf):
        yield name, node.address, ""
        return
    goal = "" if node.goal is None else f": {one_line(node.goal, _GOAL_WIDTH)}"
    yield name, node.address, GROUP_NOTES.get(node.kind, _count(node.rounds, "round")) + goal
    for member in node.members[:-1]:
        yield from _tree_rows(member, f"{indent}├─ ", f"{indent}│  ")
    yield from _tree_rows(node.members[-1], f"{indent}└─ ", f"{indent}   ")


def _round_sections(team: Team, shown: list[Slot]) -> Iterator[str]:
    digits = len(str(len(shown)))
    lines = _aligned(
        [
            (
                f"  {slot.turn:>{digits}}",
                slot.leaf.address,
                one_line(slot.leaf.title, _TITLE_WIDTH),
                f"step {slot.step}" if team.steps < team.turns else "",
            )
            for slot in shown
        ]
    )
    of_all = f"of {team.rounds}"
    for number, rows in groupby(zip(shown, lines, strict=True), lambda row: row[0].rounds[0]):
        yield "\n".join([f"Round {number} {of_all}", *(line for _, line in rows)])


def _aligned(rows: list[tuple[str, ...]]) -> list[str]:
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _count(number: int, noun: str) -> str:
    # No thousands separators, unlike text.counted: these numbers get pasted into --max-turns.
    return f"{number} {noun}{'' if number == 1 else 's'}"
