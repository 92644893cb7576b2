"""The caps on what a run may spend."""

from msgspec.structs import replace

from turning_git.agents.costs import cost_caveat
from turning_git.commands.start.options import Options
from turning_git.errors import TurningError
from turning_git.record.definition import Budget, Definition
from turning_git.record.events import RunHalted
from turning_git.record.state import State


def budget_with(budget: Budget, options: Options) -> Budget:
    given = {name: getattr(options, f"max_{name}") for name in Budget.__struct_fields__}
    for name, cap in given.items():
        if cap is not None and not 0 < cap < 10**15:
            raise TurningError(f"--max-{name} cannot be {cap}", hint="give a number above 0")
    return replace(budget, **{name: cap for name, cap in given.items() if cap is not None})


def require_within_turn_limit(turns: int, budget: Budget) -> None:
    if turns > budget.turns:
        count = f"{turns:,}" if turns < 10**15 else "far too many"
        raise TurningError(
            f"the schedule has {count} turns, and the limit is {budget.turns:,}",
            hint="use fewer rounds, or raise the limit with --max-turns",
        )


def cost_caveats(definition: Definition) -> list[str]:
    caveats = dict.fromkeys(filter(None, map(cost_caveat, definition.agents.values())))
    advice = "--max-tokens and --max-minutes are other caps"
    return [f"--max-usd counts only what is reported, and {caveat}; {advice}" for caveat in caveats]


def overspent(state: State) -> RunHalted | None:
    spent = {"usd": state.cost_usd, "tokens": state.tokens, "minutes": state.seconds / 60}
    for name, amount in spent.items():
        cap = getattr(state.budget, name)
        if cap is not None and amount is not None and amount >= cap:
            return RunHalted(
                reason="budget",
                detail=f"the budget is spent: {round(amount, 4):,} of {cap:,} {name}",
                hint=f"carry on with `turning resume {state.run} --max-{name} N`",
            )
    return None
