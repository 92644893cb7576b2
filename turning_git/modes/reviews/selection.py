"""Which teams are reviews, and under which protocol."""

from collections.abc import Sequence

from turning_git.errors import TurningError, nearest
from turning_git.language.tree import Leaf, Team, teammates, walk
from turning_git.modes.reviews.review import PROTOCOLS


def protocol_named(typed: str) -> str:
    if typed.lower() not in PROTOCOLS:
        hint = f"{nearest(typed, PROTOCOLS)}the modes are {', '.join(PROTOCOLS)}"
        raise TurningError(f"there is no review mode {typed[:80]!r}", hint=hint)
    return typed.lower()


def reviews_in(choices: Sequence[str], root: Team) -> dict[str, str]:
    """Each choice is LABEL or LABEL=MODE."""
    teams, found = [node for node in walk(root) if isinstance(node, Team)], {}
    for choice in choices:
        name, _, typed = choice.partition("=")
        mode = protocol_named(typed or "debate")
        named = [t for t in teams if name.lower() in (t.address, (t.label or t.address).lower())]
        if not named:
            known = [team.label or team.address for team in teams]
            hint = f"{nearest(name, known)}label one, as in t:audit(...), or give its address"
            raise TurningError(f"--review names no team: {name[:80]!r}", hint=hint)
        for team in named:
            sizes = PROTOCOLS[mode].SIZES
            if not _can_hold(team, mode):
                raise TurningError(
                    f"{team.address} cannot hold a {mode}",
                    hint=f"give it from {sizes[0]} to {sizes[-1]:,} agents, and no nested team; "
                    "only the explorers of a converge may be in a p(...)",
                )
            found[team.address] = mode
    return found


def _can_hold(team: Team, mode: str) -> bool:
    *others, last = team.members
    groups = [member for member in others if isinstance(member, Team)]
    are_explorers = all(
        mode == "converge"
        and group.kind == "parallel"
        and all(isinstance(member, Leaf) for member in group.members)
        for group in groups
    )
    is_sized = len(teammates(team)) in PROTOCOLS[mode].SIZES
    return is_sized and are_explorers and isinstance(last, Leaf) and not team.is_group
