"""A quest's concluded items, once each, in the order of the list."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from turning_git.coordinator.writer.journal import Journal
from turning_git.errors import TurningError
from turning_git.record.events import AttemptRecorded, Event, Ruling
from turning_git.record.state import State
from turning_git.store.durable import replace_file
from turning_git.views.export import Row, csv_header, csv_line, json_line


def exported(shards: Iterable[tuple[State, Iterable[Event]]], *, csv: bool) -> Iterator[str]:
    """Items are dealt to shards like cards, so taking one from each in turn restores the list."""
    lines = {
        (turn, shard): line
        for shard, (state, events) in enumerate(shards)
        for turn, line in _lines_by_turn(state, events, csv=csv).items()
    }
    yield from [csv_header()] if csv else []
    yield from (lines[key] for key in sorted(lines))


def _lines_by_turn(state: State, events: Iterable[Event], *, csv: bool) -> dict[int, str]:
    if state.definition.quest is None:
        hint = f"see `turning events {state.run}`, or `turning show TURN`"
        raise TurningError(f"run {state.run!r} is a team, and only a quest has items", hint=hint)
    return {e.turn: _line(state, e, csv=csv) for e in _concluding(events)}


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
        quest = journal.state.definition.quest
        if quest and quest.export:
            journal.followers.append(cls(journal, journal.refs.repository.checkout / quest.export))

    @classmethod
    def put_in_order(cls, journal: Journal) -> None:
        """Rows are appended as items end, since sorting each time would cost the whole list."""
        for follower in journal.followers:
            if isinstance(follower, cls) and not follower._is_in_order:
                follower._rewrite()

    def __call__(self, events: list[Event]) -> None:
        state = self._journal.state
        concluded = list(_concluding(events))
        for event in concluded:
            self._is_in_order &= event.turn > self._last_turn
            self._last_turn = max(event.turn, self._last_turn)
        is_ruled = any(isinstance(event, Ruling) for event in events)
        if is_ruled or (state.schedule_over and not self._is_in_order) or not self._path.exists():
            self._rewrite()
        elif concluded:
            with self._path.open("a", encoding="utf-8", newline="") as file:
                file.writelines(_line(state, event, csv=self._csv) for event in concluded)

    def _rewrite(self) -> None:
        state = self._journal.state
        text = "".join(exported([(state, self._journal.history.events())], csv=self._csv))
        self._path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(self._path, text.encode())
        self._last_turn, self._is_in_order = max(state.outcomes, default=0), True


def _concluding(events: Iterable[Event]) -> Iterator[AttemptRecorded]:
    return (e for e in events if isinstance(e, AttemptRecorded) and e.state != "TODO")


def _line(state: State, event: AttemptRecorded, *, csv: bool) -> str:
    outcome = state.outcomes[event.turn]
    row = Row(event.item or "", outcome.state, outcome.tries, event.result.strip())
    return csv_line(row) if csv else json_line(row)
