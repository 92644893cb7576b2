"""What belongs to a whole run while it is driven, whichever workspace is at work."""

import asyncio
import threading
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from turning_git.coordinator.throttle import Throttle
from turning_git.coordinator.workspace.member_workspaces import MemberWorkspaces
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.coordinator.writer.journal import Journal
from turning_git.record.events import Stop
from turning_git.record.mode import Assignment
from turning_git.record.state import State
from turning_git.system.processes.orphan_guard import OrphanGuard


@dataclass
class RunContext:
    journal: Journal
    guard: OrphanGuard
    main: Workspace
    """The one on the work branch."""
    jobs: list[Workspace] = field(default_factory=list)
    """Those of the second and further jobs."""
    throttle: Throttle = field(default_factory=Throttle)
    merging: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held by the job whose edits are the next to enter the code."""
    is_concluding: bool = False
    """While the verdict is being reached, nothing may add turns."""
    interrupted: threading.Event = field(default_factory=threading.Event)
    """Stands in for Ctrl-C when the run is driven off the main thread, which gets no signals."""
    has_waiting_rulings: bool = False
    """They need the main workspace, so the loop takes them between attempts."""
    sample: Collection[int] | None = None
    """The only items that this loop is to take."""
    crashes: dict[tuple[str, str], set[int]] = field(default_factory=dict)
    """By a rule and what it said, the items on which its command has crashed in this loop."""
    members: MemberWorkspaces = field(init=False)

    def __post_init__(self) -> None:
        self.members = MemberWorkspaces(self.main, self.guard)

    @property
    def state(self) -> State:
        return self.journal.state

    @property
    def lasting(self) -> list[Workspace]:
        """Those whose files count: the main one, and those of the members of an open group."""
        return [self.main, *self.members.in_use.values()]

    def upcoming(self) -> Iterator[Assignment]:
        state = self.state
        if self.sample is None:
            return state.mode.upcoming(state)
        turns = dict.fromkeys([*(state.progress if state.mode.holds_edits else ()), *self.sample])
        return (state.mode.assignment(state, turn) for turn in turns if state.is_open(turn))

    def record_stop(self, event: Stop) -> None:
        """Unless the run had already stopped for that."""
        stop = self.state.stop
        if stop is None or (stop.reason, stop.detail) != (event.reason, event.detail):
            self.journal.record(event)
