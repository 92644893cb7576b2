"""Sharing a plan's budget among tasks that run at the same time.

A task under way holds a share, as its run's own cap. So the shares never add up to more than is
left, and what a task does not use goes back when it stops.
"""

from collections.abc import Iterable, Mapping
from math import ceil

from msgspec.structs import replace

from turning_git.commands.tasks.standing import Standing
from turning_git.record.definition import Budget
from turning_git.record.state import State

SHARED = ("usd", "tokens", "minutes")
_ROUNDING = 1e-9

Amounts = dict[str, float]


def spent_by(states: Iterable[State]) -> Amounts:
    used = [(state.cost_usd or 0, state.tokens or 0, state.seconds / 60) for state in states]
    return {name: sum(each[n] for each in used) for n, name in enumerate(SHARED)}


def spent_on(standing: Standing) -> Amounts:
    return spent_by(run.state for run in standing.runs)


def unclaimed(
    budget: Budget, standings: Iterable[Standing], held: Mapping[str, Amounts]
) -> Amounts:
    """Of each cap that is set. `held` has how far each task under way may take its spend."""
    claims = [(spent_on(each), held.get(each.task.name, {})) for each in standings]
    free = {}
    for name in SHARED:
        if (cap := getattr(budget, name)) is not None:
            left = cap - sum(max(spent[name], ceiling.get(name, 0)) for spent, ceiling in claims)
            free[name] = left if left > cap * _ROUNDING else 0
    return free


def with_share(own: Budget, spent: Amounts, share: Amounts) -> Budget:
    """The caps of a run that has spent so much. Those that the task itself sets still hold."""
    caps = {}
    for name, more in share.items():
        cap = ceil(spent[name] + more) if name == "tokens" else spent[name] + more
        caps[name] = min(cap, getattr(own, name) or cap)
    return replace(own, **caps)
