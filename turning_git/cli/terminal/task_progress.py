"""Several tasks on one terminal: a line for each piece of news, behind its task's name."""

from collections.abc import Sequence

from turning_git.cli.terminal.output import complain, progress
from turning_git.coordinator.reporter import Reporter
from turning_git.record import events as e
from turning_git.record.state import State
from turning_git.views.status.verdicts import fault_lines
from turning_git.views.text import one_line, shortened

_WIDEST_NAME = 28
_ROUTINE = (e.LimitsChanged, e.ScheduleExhausted, e.ScheduleStopped, e.SessionReconstructed)
_STYLES = {e.RunLanded: "green", e.RunFailed: "red", e.ReviewRequested: "yellow"}


class TaskProgress:
    def __init__(self, names: Sequence[str]) -> None:
        self._width = max((len(one_line(name, _WIDEST_NAME)) for name in names), default=0)
        self._warnings: set[str] = set()

    def of(self, name: str) -> Reporter:
        return _OneTask(one_line(name, _WIDEST_NAME), self._width, self._warnings)


class _OneTask(Reporter):
    def __init__(self, name: str, width: int, warnings: set[str]) -> None:
        self._name, self._width, self._warnings = name, width, warnings

    def committed(self, state: State, event: e.Event, subject: str) -> None:
        if isinstance(event, e.RunStarted):
            self._show(f"started as the run {state.run}")
        elif not isinstance(event, _ROUTINE):
            self._show(subject, _STYLES.get(type(event)))
        if isinstance(event, e.RunFailed):
            self._show("\n".join(fault_lines(event.facts[:3], event.root_cause)), "dim")

    def note(self, text: str) -> None:
        self._show(text, "dim")

    def warn(self, text: str) -> None:
        """Most are about the repository, and so the same for every task."""
        if text not in self._warnings:
            self._warnings.add(text)
            complain("warning", f"{self._name}: {text}")

    def _show(self, text: str, style: str | None = None) -> None:
        lines = [
            f"{self._name:<{self._width}} | {shortened(line, 400)}" for line in text.splitlines()
        ]
        if lines:
            progress("\n".join(lines), style)
