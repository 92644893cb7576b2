"""`extend`: more rounds for a team."""

from msgspec.structs import replace

from turning_git.coordinator.budget import require_within_turn_limit
from turning_git.coordinator.writer.journal import Journal
from turning_git.outbox.inbox import Extend
from turning_git.record import events as e


def add_rounds(journal: Journal, order: Extend) -> str:
    state = journal.state
    state.mode.require_rounds()
    budget = replace(state.budget, turns=order.max_turns or state.budget.turns)
    planned = state.turns_done if state.schedule_over else state.turns_total
    require_within_turn_limit(planned + order.rounds * state.repeating[0].turns_per_round, budget)
    if budget != state.budget:
        journal.add(e.LimitsChanged(budget=budget))
    journal.add(e.RunExtended(rounds=order.rounds))
    return f"{state.run} now has {state.turns_total} turns; `turning resume {state.run}` runs them"
