"""Telling of changes to the user's own checkout, which may well be the user's own work."""

from collections.abc import Sequence

from turning_git.record.events import CheckoutChange
from turning_git.views.text import listed, one_line


def checkout_lines(changes: Sequence[tuple[int, CheckoutChange]]) -> list[str]:
    """A line for each kind of change, however many turns had one."""
    lines = []
    if switches := [(turn, change.branches) for turn, change in changes if change.branches]:
        names = [switches[0][1][0], *(after for _, (_, after) in switches)]
        route = " to ".join(one_line(name or "a detached HEAD", 60) for name in names)
        lines.append(_line(f"switched your checkout from {route}", [t for t, _ in switches]))
    if moves := [(turn, c.commits) for turn, c in changes if c.commits and not c.branches]:
        old, new = ((oid or "no commit")[:12] for oid in (moves[0][1][0], moves[-1][1][1]))
        lines.append(_line(f"moved your HEAD from {old} to {new}", [t for t, _ in moves]))
    if edits := [(turn, change) for turn, change in changes if change.files]:
        paths = list(dict.fromkeys(path for _, change in edits for path in change.files))
        files = listed(paths, max(len(paths), *(change.count for _, change in edits)), most=5)
        lines.append(_line(f"changed files in your checkout: {files}", [t for t, _ in edits]))
    return lines


def _line(what: str, turns: list[int]) -> str:
    numbers = [str(turn) for turn in dict.fromkeys(turns)]
    return f"in turn{'s' * (len(numbers) > 1)} {listed(numbers, most=3)}, you or an agent {what}"
