"""What each pane of the live view says."""

from datetime import datetime
from functools import partial
from itertools import islice, pairwise

from rich.text import Text

from turning_git.cli.watch.pane import Pane, row
from turning_git.coordinator.activity import Line
from turning_git.language.tree import ROOT, Team, ancestors, leaves_of, walk
from turning_git.record.board import is_on_board
from turning_git.record.events import Standing
from turning_git.record.rules import Check
from turning_git.record.state import State
from turning_git.views.feedback import item_counts, tally
from turning_git.views.labels import STANDING_WORDS, built_in_failure, standing_after
from turning_git.views.plan import GROUP_NOTES
from turning_git.views.subjects import called, route
from turning_git.views.text import counted, headline, one_line, short_id

_ACTING = "bold cyan"
_POINTER = ("▶ ", _ACTING)
_STANDINGS = {
    "TODO": (" ", ""),
    "UNCHECKED": ("•", ""),
    "PASS": ("✓", "green"),
    "REVIEW": ("?", "yellow"),
    "SKIPPED": ("-", "dim"),
    "BLOCKED": ("✗", "red"),
    "DONE": ("✗", "red"),
}
_ACTIVITY_STYLES = {"attempt": "bold", "agent": "", "note": "cyan", "wait": "yellow"}
_MOST_MESSAGES = 50
_WIDEST = 300
_WIDEST_COLUMN = 20


def team(state: State) -> Pane:
    nodes = list(walk(state.team))
    index_of = {node.address: index for index, node in enumerate(nodes)}
    slot = state.schedule.slot_at(min(state.current_turn, state.turns_total))
    around = ancestors(state.team, slot.leaf.address)
    rounds = {node.address: number for node, number in zip(around, slot.rounds, strict=True)}
    acting = {attempt.address for attempt in state.in_flight.values()}

    def row_at(index: int) -> Text:
        node = nodes[index]
        is_acting = node.address in acting
        return row(
            _POINTER if is_acting else "  ",
            (_branch(state.team, node.address), "dim"),
            (one_line(node.title, 60), _ACTING if is_acting else ""),
            (f"  {node.address}", "dim"),
            _about_team(node, rounds.get(node.address)) if isinstance(node, Team) else "",
        )

    title = f"Team: {counted(state.team.leaves, 'agent')}"
    pinned = tuple(index_of[address] for address in rounds)
    return Pane(title, len(nodes), row_at, index_of[slot.leaf.address], pinned)


def counts(state: State) -> Pane:
    digits = len(f"{state.turns_total:,}")
    rows = [
        row(f"  {count:>{digits},} ", (standing_after(count, standing), _STANDINGS[standing][1]))
        for standing, count in item_counts(state).items()
        if count
    ]
    return Pane.of("Counts", rows)


def schedule(state: State) -> Pane:
    """A team's turns, or a quest's items."""
    digits = len(str(state.turns_total))
    width = min(max(len(leaf.title) for leaf in leaves_of(state.team)), _WIDEST_COLUMN)

    def row_at(index: int) -> Text:
        turn = index + 1
        is_acting, outcome = turn in state.in_flight, state.outcomes.get(turn)
        if state.mode.has_items:
            name, address = short_id(state.items[index].id), ""
        else:
            leaf = state.schedule.slot_at(turn).leaf
            name, address = one_line(leaf.title, 60).ljust(width), f"  {leaf.address}"
        standing: Standing = outcome.state if outcome else "TODO"
        mark, style = _STANDINGS[standing]
        tries = state.tries_of(turn) + is_acting
        return row(
            _POINTER if is_acting else (f"{mark} ", style),
            (f"{turn:>{digits}} ", "dim"),
            (name, _ACTING if is_acting else "" if outcome else "dim"),
            (address, "dim"),
            ("" if standing in ("TODO", "UNCHECKED") else f"  {STANDING_WORDS[standing]}", style),
            (f"  try {tries}" if tries > 1 else "", "yellow"),
        )

    title = "Items" if state.mode.has_items else "Schedule"
    return Pane(title, state.turns_total, row_at, state.current_turn - 1)


def activity(lines: list[Line]) -> Pane:
    def row_at(index: int) -> Text:
        line = lines[index]
        at = datetime.fromtimestamp(line.at_ns / 1e9)
        indent = "  " if line.kind == "agent" else ""
        return row((f"{at:%H:%M:%S} {indent}", "dim"), (line.text, _ACTIVITY_STYLES[line.kind]))

    return Pane("Activity", len(lines), row_at, focus=len(lines))


def board(state: State) -> Pane:
    """Open requests come last, where newer messages cannot push them out."""
    newest_first = filter(is_on_board, reversed(state.messages.values()))
    settled = (message for message in newest_first if message.id not in state.open_requests)
    messages = [*islice(settled, _MOST_MESSAGES)][::-1]
    messages += [request.message for request in state.open_requests.values()]

    def row_at(index: int) -> Text:
        message = messages[index]
        request = state.open_requests.get(message.id)
        return row(
            (f"open for {called(state, request.owner)}: " if request else "", "bold yellow"),
            (route(message, partial(called, state)), "cyan"),
            f" {headline(message.body, _WIDEST)}",
        )

    open_requests = (
        f": {counted(len(state.open_requests), 'open request')}" if state.open_requests else ""
    )
    title = f"Board{open_requests}" if messages else "Board: no messages"
    return Pane(title, len(messages), row_at, focus=len(messages))


def checks(state: State) -> Pane:
    failing_first = sorted(state.acceptance.checks, key=lambda check: not check.fired)
    return Pane.of(tally(failing_first).capitalize(), [_check(check) for check in failing_first])


def _about_team(node: Team, current_round: int | None) -> str:
    rounds = f"round {current_round} of {node.rounds}" if current_round else f"{node.rounds} rounds"
    goal = headline(node.goal) if node.goal and node.address != ROOT else ""
    note = GROUP_NOTES.get(node.kind, rounds if node.rounds > 1 else "")
    return "".join(f"  {part}" for part in (note, goal) if part)


def _check(check: Check) -> Text:
    if not check.fired:
        return row(("✓ ", "green"), one_line(check.rule, 60))
    name = built_in_failure(check.rule) or one_line(check.rule, 60)
    fact = check.facts[0]
    return row(
        ("✗ ", "red"), name, (f"  {one_line(f'{fact.where}: {fact.actual}', _WIDEST)}", "dim")
    )


def _branch(root: Team, address: str) -> str:
    around = ancestors(root, address)
    if not around:
        return ""
    *outer, is_last = (
        *(inner is parent.members[-1] for parent, inner in pairwise(around)),
        around[-1].members[-1].address == address,
    )
    return "".join("   " if last else "│  " for last in outer) + ("└─ " if is_last else "├─ ")
