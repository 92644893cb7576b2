"""Which of a quest's items a loop takes, when it is not to take them all."""

from itertools import islice

from turning_git.errors import TurningError
from turning_git.record.state import State


def chosen_items(state: State, sample: int | None, max_turns: int | None) -> list[int] | None:
    """Their turns. None leaves the loop to take all."""
    if sample is None:
        if max_turns is None or not state.mode.has_items:
            return None
        due = islice(state.mode.upcoming(state), min(max(max_turns, 0), state.turns_total))
        return [assignment.turn for assignment in due]
    if not state.mode.has_items:
        hint = "leave out --sample, or name a quest"
        raise TurningError(f"run {state.run!r} is a team, and only a quest has items", hint=hint)
    if sample < 1:
        raise TurningError(f"--sample cannot be {sample}", hint="give a number above 0")
    if max_turns is not None:
        raise TurningError("--sample and --max-turns each choose the items", hint="give one")
    screened = {t for t, each in state.outcomes.items() if each.state in ("SKIPPED", "BLOCKED")}
    turns = [turn for turn in range(1, state.turns_total + 1) if turn not in screened]
    size = min(sample, len(turns))
    # The middle of each of that many equal stretches.
    return [turns[(2 * n + 1) * len(turns) // (2 * size)] for n in range(size)]
