"""Keeping a quest's `export` file current as its items end."""

from pathlib import Path

from turning_git.coordinator.writer.journal import Journal
from turning_git.record.events import (
    AttemptRecorded,
    Event,
    ItemsCorrected,
    ItemsJudged,
    ItemsReopened,
    Ruling,
)
from turning_git.store.written_file import WrittenFile
from turning_git.views.quest.export import exported, item_line
from turning_git.views.results.rows import result_row, result_rows

_AMENDING = (Ruling, ItemsCorrected, ItemsJudged, ItemsReopened)
"""The events that change rows which are already written."""


class ExportFile:
    """The file is derived, so it is written afresh on opening. An edited one is moved aside."""

    def __init__(self, journal: Journal, path: Path) -> None:
        # Not the journal, which holds this: such a cycle would keep every item in memory.
        self._state, self._reporter = journal.state, journal.reporter
        self._file = WrittenFile(journal.refs, path)
        self._csv = path.suffix.lower() == ".csv"
        self._last_turn = 0
        self._is_in_order = True
        self._rewrite()

    @classmethod
    def follow(cls, journal: Journal) -> None:
        if export := journal.state.mode.export:
            journal.followers.append(cls(journal, journal.refs.repository.checkout / export))

    @classmethod
    def put_in_order(cls, journal: Journal) -> None:
        """Rows are appended as items end, since sorting each time would cost the whole list."""
        for follower in journal.followers:
            if isinstance(follower, cls) and not follower._is_in_order:
                follower._rewrite()

    def __call__(self, events: list[Event]) -> None:
        state = self._state
        ended = [e for e in events if isinstance(e, AttemptRecorded) and e.state != "TODO"]
        for event in ended:
            self._is_in_order &= event.turn > self._last_turn
            self._last_turn = max(event.turn, self._last_turn)
        is_amended = any(isinstance(event, _AMENDING) for event in events)
        is_disturbed = (ended or not self._file.path.exists()) and not self._file.is_untouched
        if is_amended or is_disturbed or (state.schedule_over and not self._is_in_order):
            self._rewrite()
        elif ended:
            lines = (item_line(result_row(state, e.turn), csv=self._csv) for e in ended)
            self._file.append("".join(lines).encode())

    def _rewrite(self) -> None:
        state = self._state
        data = "".join(exported(result_rows([state]), csv=self._csv)).encode()
        self._last_turn, self._is_in_order = max(state.outcomes, default=0), True
        if self._file.has_edits(data):
            if self._file.was_last_given(data):
                return  # There is no news yet, so the edits can stay where they are.
            self._reporter.warn(
                f"somebody has edited {state.mode.export}; their version is now "
                f"{self._file.move_aside().name}, beside the new export"
            )
        self._file.write(data)
