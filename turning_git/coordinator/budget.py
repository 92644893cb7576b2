"""The caps on what a run may spend."""

from turning_git.errors import TurningError
from turning_git.record.definition import Budget
from turning_git.record.events import RunHalted
from turning_git.record.state import State


def require_within_turn_limit(turns: int, budget: Budget) -> None:
    if turns > budget.turns:
        count = f"{turns:,}" if turns < 10**15 else "far too many"
        raise TurningError(
            f"the schedule has {count} turns, and the limit is {budget.turns:,}",
            hint="use fewer rounds, or raise the limit with --max-turns",
        )


def overspent(state: State) -> RunHalted | None:
    if state.cap_reached is None:
        return None
    name, amount, cap = state.cap_reached
    about = "an estimated " if name == "usd" and state.cost_is_estimated else ""
    return RunHalted(
        reason="budget",
        detail=f"the budget is spent: {about}{round(amount, 4):,} of {cap:,} {name}",
        hint=f"carry on with `turning resume {state.run} --max-{name} N`",
    )
