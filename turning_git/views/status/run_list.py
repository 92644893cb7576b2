"""A run as one row of `turning runs`."""

from turning_git.record.state import State, Status
from turning_git.views.labels import STATUS_WORDS
from turning_git.views.status.summary import spent
from turning_git.views.text import headline, one_line

HEADINGS = ["RUN", "STATUS", "AGE", "TURNS", "SPENT", "LANDED", "GOAL"]
_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))


def run_row(state: State, status: Status, seconds: float) -> list[str]:
    age = next((f"{seconds // size:.0f}{unit}" for unit, size in _UNITS if seconds >= size), "0s")
    turns = f"{state.turns_done}/{state.turns_total}"
    goal = headline(state.definition.goal, 50)
    return [state.run, STATUS_WORDS[status], age, turns, spent(state) or "-", _landed(state), goal]


def _landed(state: State) -> str:
    if not state.landed:
        return "no"
    pull = state.pull_request
    where = f"PR {pull.number}, {pull.state}" if pull else f"on {one_line(state.landed.branch, 30)}"
    return where if state.has_landed else f"in part, {where}"
