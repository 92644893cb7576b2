"""A quest's progress: a bar that is redrawn on a terminal, and a line now and then elsewhere."""

import shutil
import sys
from time import monotonic

from turning_git.cli.terminal.output import progress, status_line
from turning_git.record.state import State
from turning_git.views.feedback import standings

_WIDTH = 20
_SECONDS_BETWEEN_LINES = 5


class QuestBar:
    def __init__(self, state: State) -> None:
        self._began, self._done_before = monotonic(), state.turns_done
        self._printed = 0.0

    def update(self, state: State) -> None:
        done, total = state.turns_done, state.turns_total
        filled = _WIDTH * done // total
        bar = f"[{'#' * filled}{'.' * (_WIDTH - filled)}] {done:,}/{total:,}"
        line = "  ".join(filter(None, [bar, self._time_left(state), standings(state)]))
        if sys.stderr.isatty() and done < total:
            status_line(line[: shutil.get_terminal_size().columns - 1])
        elif done == total or monotonic() - self._printed > _SECONDS_BETWEEN_LINES:
            self._printed = monotonic()
            status_line("")
            progress(line)

    def _time_left(self, state: State) -> str:
        """At the pace since this loop began."""
        done, left = state.turns_done - self._done_before, state.turns_total - state.turns_done
        if not (done and left):
            return ""
        minutes, seconds = divmod(round((monotonic() - self._began) / done * left), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02} left"
