"""A run kept in memory between requests, so that each event is folded once."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from zlib import crc32

import msgspec

from turning_git.coordinator.runs import RecordedRun
from turning_git.language.tree import leaves_of
from turning_git.modes.registry import mode_of
from turning_git.record.events import USER
from turning_git.record.fold import apply, begin
from turning_git.record.state import State
from turning_git.store.history import History
from turning_git.views.status.summary import spent, summary
from turning_git.views.text import headline, one_line, plain
from turning_git.web.backlogs import task_of
from turning_git.web.run.reviewing import for_a_reviewer
from turning_git.web.run.rows import Redact, row_of


@dataclass(frozen=True)
class _FoldedRun(RecordedRun):
    folded: State

    @cached_property
    def state(self) -> State:
        return self.folded

    @cached_property
    def wait(self) -> str | None:
        """Read once, for both the version and the view."""
        return super().wait


class RunCache:
    def __init__(self, run: RecordedRun, redact: Redact = str) -> None:
        self.events, self._redact = list(run.events()), redact
        state = begin(self.events[0], mode_of)
        self.rows = [row_of(self.events[0], state, redact)]
        self.run = _FoldedRun(run.refs, run.tip, run.was_live, state)
        self._fold_the_rest()

    @property
    def version(self) -> str:
        """Changes whenever anything that the page shows does."""
        return f"{self.run.tip}-{self.run.status}-{crc32((self.run.wait or '').encode())}"

    def leads_to(self, run: RecordedRun) -> bool:
        """False if the run has been purged and another has taken its name."""
        tip = self.run.tip
        return tip == run.tip or run.refs.repository.is_ancestor(tip, run.tip)

    def catch_up(self, run: RecordedRun) -> None:
        if run.tip != self.run.tip:
            with run.history() as history:
                newer = history.events_since(History(history.objects, self.run.tip))
                self.events += [event for event in newer if event.seq > len(self.events)]
        self.run = _FoldedRun(run.refs, run.tip, run.was_live, self.run.state)
        self._fold_the_rest()

    def overview(self) -> dict[str, Any]:
        state = self.run.state
        task = task_of(state)
        return summary(state, self.run.status) | {
            "title": headline(state.definition.goal, 200),
            "spent": spent(state),
            "seconds": state.seconds,
            "backlog": task and task.plan,
        }

    def view(self, after: int = 0, most: int | None = None) -> dict[str, Any]:
        """Where the run stands, and the rows that follow event `after`."""
        state = self.run.state
        return self.overview() | {
            **for_a_reviewer(state, self.run.status),
            "change_id": f"{state.diff_start}-{state.code}",
            "budget": msgspec.structs.asdict(state.budget),
            "id": state.started.id,
            "tree": state.code,
            "expression": "" if state.mode.has_items else plain(state.definition.expression),
            "stop": state.stop and one_line(state.stop.detail, 400),
            "wait": self.run.wait,
            "lanes": _lanes(state),
            "acting": [attempt.seq for attempt in state.in_flight.values()],
            "events": state.seq,
            "rows": self.rows[after : most and after + most],
        }

    def _fold_the_rest(self) -> None:
        for event in self.events[len(self.rows) :]:
            apply(self.run.state, event)
            self.rows.append(row_of(event, self.run.state, self._redact))


def _lanes(state: State) -> list[dict[str, str]]:
    names = {leaf.address: one_line(leaf.label or leaf.model, 60) for leaf in leaves_of(state.team)}
    uses = Counter(names.values())
    return [
        {
            "address": address,
            "name": f"{name} {address.removeprefix('root/')}" if uses[name] > 1 else name,
        }
        for address, name in (names | {USER: USER}).items()
    ]
