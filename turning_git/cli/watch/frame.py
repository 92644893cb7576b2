"""Arranging the live view for the size of the terminal."""

from datetime import datetime

from rich.console import Group
from rich.layout import Layout
from rich.text import Text

from turning_git.cli.watch import panes
from turning_git.cli.watch.pane import Pane, row
from turning_git.coordinator.activity import Line, current_wait
from turning_git.record.state import State
from turning_git.views.status.summary import spent
from turning_git.views.subjects import turn_of
from turning_git.views.text import counted, headline

_TWO_COLUMNS_FROM = 130
_BAR_WIDTH = 20


def frame(state: State, lines: list[Line], width: int, height: int) -> Layout:
    header = [_title(state), _progress(state), _now(state, lines)]
    room = height - len(header) - 1
    who = panes.counts(state) if state.mode.has_items else panes.team(state)
    schedule, activity = panes.schedule(state), Layout(panes.activity(lines))
    board, checks = panes.board(state), panes.checks(state)
    # A quest is judged item by item, and seldom has either.
    boards, checklists = (
        [pane] if pane.length or not state.mode.has_items else [] for pane in (board, checks)
    )
    if width >= _TWO_COLUMNS_FROM:
        left = _stacked(
            *_fitted([who], room // 2), Layout(schedule), *_fitted(checklists, room // 5)
        )
        right = _stacked(activity, *_fitted(boards, room // 3))
        body = _side_by_side(left, right, left_width=max(width // 3, 50))
    else:
        top = _side_by_side(Layout(who), Layout(schedule), left_width=width // 2 - 1)
        top.size = min(max(who.height, schedule.height), room * 2 // 5)
        body = _stacked(top, activity, *_fitted(boards, room // 5), *_fitted(checklists, room // 6))
    footer = row(
        (f'q quits, and the run goes on. Steer it: turning say "..." --run {state.run}', "dim")
    )
    return _stacked(Layout(Group(*header), size=len(header)), body, Layout(footer, size=1))


def _title(state: State) -> Text:
    return row((state.run, "bold"), f"  {headline(state.definition.goal, 300)}")


def _progress(state: State) -> Text:
    done, total = state.turns_done, state.turns_total
    filled = _BAR_WIDTH * done // max(total, 1)
    budget = state.budget
    forms = {"{:,} tokens": budget.tokens, "${:,.2f}": budget.usd, "{:g} min": budget.minutes}
    caps = ", ".join(form.format(cap) for form, cap in forms.items() if cap is not None)
    spend = ", ".join(filter(None, [spent(state), f"{state.seconds / 60:,.1f} min"]))
    return row(
        ("█" * filled, "green"),
        ("░" * (_BAR_WIDTH - filled), "dim"),
        f" {done:,} of {counted(total, 'item' if state.mode.has_items else 'turn')}  {spend}",
        (caps and f" (cap {caps})", "dim"),
    )


def _now(state: State, lines: list[Line]) -> Text:
    if wait := current_wait(lines):
        return row((wait, "bold yellow"))
    if attempt := next(iter(state.in_flight.values()), None):
        since = datetime.fromisoformat(attempt.at).astimezone()
        others = f", and {len(state.in_flight) - 1} more" if len(state.in_flight) > 1 else ""
        return row((turn_of(state, attempt), "cyan"), (f"  since {since:%H:%M:%S}{others}", "dim"))
    return row((lines[-1].text if lines and lines[-1].kind == "note" else "between turns", "cyan"))


def _fitted(shown: list[Pane], most: int) -> list[Layout]:
    return [Layout(pane, size=min(pane.height, max(most, 2))) for pane in shown]


def _stacked(*parts: Layout) -> Layout:
    layout = Layout()
    layout.split_column(*parts)
    return layout


def _side_by_side(left: Layout, right: Layout, *, left_width: int) -> Layout:
    layout, left.size = Layout(), left_width
    layout.split_row(left, Layout(Text(" "), size=2), right)
    return layout
