"""Telling of changes to the user's own checkout, which may well be the user's own work."""

from collections.abc import Iterator, Sequence

from turning_git.record.events import CheckoutChanged
from turning_git.views.text import listed, one_line


def checkout_lines(changes: Sequence[CheckoutChanged]) -> list[str]:
    """A line for each kind of change, however many turns had one."""
    return [_line(what, those) for what, those in _by_kind(changes)]


def checkout_line(change: CheckoutChanged) -> str:
    return _line(", and ".join(what for what, _ in _by_kind([change])), [change])


def _by_kind(changes: Sequence[CheckoutChanged]) -> Iterator[tuple[str, list[CheckoutChanged]]]:
    if pairs := [change.branches for change in changes if change.branches]:
        names = [pairs[0][0], *(after for _, after in pairs)]
        route = " to ".join(one_line(name or "a detached HEAD", 60) for name in names)
        yield f"switched your checkout from {route}", [c for c in changes if c.branches]
    on_one_branch = [change for change in changes if not change.branches]
    if pairs := [change.commits for change in on_one_branch if change.commits]:
        old, new = ((oid or "no commit")[:12] for oid in (pairs[0][0], pairs[-1][1]))
        yield f"moved your HEAD from {old} to {new}", [c for c in on_one_branch if c.commits]
    if edits := [change for change in changes if change.files]:
        paths = list(dict.fromkeys(path for change in edits for path in change.files))
        files = listed(paths, max(len(paths), *(change.count for change in edits)), most=5)
        yield f"changed files in your checkout: {files}", edits


def _line(what: str, changes: Sequence[CheckoutChanged]) -> str:
    numbers = list(dict.fromkeys(str(change.turn) for change in changes))
    return f"in turn{'s' * (len(numbers) > 1)} {listed(numbers, most=3)}, you or an agent {what}"
