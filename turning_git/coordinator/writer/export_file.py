"""Keeping a quest's `export` file current as its items end."""

from pathlib import Path

from turning_git.coordinator.writer.journal import Journal
from turning_git.record.events import Event, Ruling
from turning_git.store.durable import replace_file
from turning_git.views.export import concluding, exported, item_line


class ExportFile:
    """Keeps the quest's `export` current. It is derived, so it is written afresh on opening."""

    def __init__(self, journal: Journal, path: Path) -> None:
        self._journal = journal
        self._path = path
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
        state = self._journal.state
        concluded = list(concluding(events))
        for event in concluded:
            self._is_in_order &= event.turn > self._last_turn
            self._last_turn = max(event.turn, self._last_turn)
        is_ruled = any(isinstance(event, Ruling) for event in events)
        if is_ruled or (state.schedule_over and not self._is_in_order) or not self._path.exists():
            self._rewrite()
        elif concluded:
            with self._path.open("a", encoding="utf-8", newline="") as file:
                file.writelines(item_line(state, event, csv=self._csv) for event in concluded)

    def _rewrite(self) -> None:
        state = self._journal.state
        text = "".join(exported([(state, self._journal.history.events())], csv=self._csv))
        self._path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(self._path, text.encode())
        self._last_turn, self._is_in_order = max(state.outcomes, default=0), True
