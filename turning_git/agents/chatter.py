"""Showing the lines that an agent prints, but no faster than is of any use."""

from collections.abc import Callable
from time import monotonic

from turning_git.views.text import counted

_MOST_AT_ONCE = 200
_LINES_A_SECOND = 10


class Chatter:
    """Showing a line costs a hundred times more than reading it, so most of a flood is skipped."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show
        self._due = float("-inf")
        """When the next line may be shown. It lies in the past by what a quiet spell has saved."""
        self._skipped, self._last = 0, ""

    def hear(self, line: str) -> None:
        if not line:
            return
        self._skipped += 1
        self._last = line
        if (now := monotonic()) >= self._due:
            saved = _MOST_AT_ONCE / _LINES_A_SECOND
            self._due = max(self._due, now - saved) + 1 / _LINES_A_SECOND
            self.catch_up()

    def catch_up(self) -> None:
        """Show the latest line, unless it has been shown."""
        if self._skipped > 1:
            self._show(f"[{counted(self._skipped - 1, 'line')} not shown]")
        if self._skipped:
            self._show(self._last)
        self._skipped = 0
