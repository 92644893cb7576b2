"""Showing a run as it happens."""

import shutil
import sys
from time import monotonic

from turning_git.cli.terminal.output import complain, progress, status_line
from turning_git.coordinator.reporter import Reporter
from turning_git.record import events as e
from turning_git.record.state import State
from turning_git.views.feedback import standings
from turning_git.views.status.verdicts import deciding_rule, fault_lines
from turning_git.views.subjects import is_usual_recap
from turning_git.views.text import listed, one_line, shortened

_VERDICT_STYLES = {"PASS": "green", "FAIL": "red", "ERROR": "red", "REVIEW": "yellow"}
_WARNINGS = (
    e.MessageRejected,
    e.AttemptInterrupted,
    e.ItemPutAside,
    e.RunHalted,
)
_BAR_WIDTH = 20
_SECONDS_BETWEEN_LINES = 5


class QuestBar:
    """Redrawn on a terminal, and a line now and then elsewhere."""

    def __init__(self, state: State) -> None:
        self._began, self._done_before = monotonic(), state.turns_done
        self._printed = 0.0

    def update(self, state: State) -> None:
        done, total = state.turns_done, state.turns_total
        filled = _BAR_WIDTH * done // total
        bar = f"[{'#' * filled}{'.' * (_BAR_WIDTH - filled)}] {done:,}/{total:,}"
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


class Warnings(Reporter):
    """For short commands, which print their own outcome."""

    def note(self, text: str) -> None:
        progress(text)

    def warn(self, text: str) -> None:
        complain("warning", text)


class Labelled(Reporter):
    """One of several runs that share a terminal: a line for each event that is news."""

    def __init__(self, run: str) -> None:
        self._run = run

    def committed(self, state: State, event: e.Event, subject: str) -> None:
        is_routine = isinstance(event, e.AttemptStarted) or getattr(event, "verdict", "") == "PASS"
        if is_usual_recap(state, event):
            return
        if not (state.items and is_routine) or isinstance(event, e.Ending):
            self.note(subject)

    def note(self, text: str) -> None:
        progress(f"{self._run}: {text}")

    def warn(self, text: str) -> None:
        complain("warning", f"{self._run}: {text}")


class Terminal(Warnings):
    _bar: QuestBar | None = None
    _shows_activity = True

    def committed(self, state: State, event: e.Event, subject: str) -> None:
        if state.items and isinstance(event, e.AttemptStarted | e.AttemptRecorded):
            self._bar = self._bar or QuestBar(state)
            self._shows_activity = state.mode.holds_edits
            if isinstance(event, e.AttemptRecorded) and event.verdict != "PASS":
                self._show(event, subject)
            self._bar.update(state)
        elif not is_usual_recap(state, event):
            self._show(event, subject)

    def _show(self, event: e.Event, subject: str) -> None:
        if isinstance(event, e.AttemptStarted):
            progress(f"\n{subject}", "bold")
        elif isinstance(event, e.Message | e.Artifact):
            progress(f"  {subject}", "cyan")
        elif isinstance(event, e.CheckoutChanged):
            self.warn(subject)
        elif isinstance(event, _WARNINGS):
            progress(subject, "yellow")
        else:
            gap = "\n" if isinstance(event, e.ScheduleExhausted | e.ScheduleStopped) else ""
            progress(gap + subject, _VERDICT_STYLES.get(getattr(event, "verdict", "")))
        if isinstance(event, e.AttemptRecorded):
            for line in fault_lines(event.facts[:3], deciding_rule(event.judgement)):
                progress(shortened(line, 400), "dim")
        if isinstance(event, e.CodeEvent) and event.set_aside:
            self.warn(f"edits to {listed(event.set_aside)} are kept as a patch, not in the code")

    def activity(self, line: str) -> None:
        if not self._shows_activity:
            return
        width = max(shutil.get_terminal_size((160, 24)).columns - 5, 20)
        progress(f"  | {one_line(line, width)}", "dim")
