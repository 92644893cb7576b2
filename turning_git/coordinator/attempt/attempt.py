"""What every step of an attempt is given."""

from dataclasses import dataclass, field, replace
from time import monotonic
from typing import Literal

from turning_git.coordinator.attempt.reported import ReportedFile
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.throttle import Throttle
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.record.mode import Assignment
from turning_git.record.state import Progress, Session, State
from turning_git.store.history import History


@dataclass(frozen=True)
class Attempt:
    state: State
    assignment: Assignment
    driver: Literal["loop", "next", "submit"]
    held: tuple[RunContext, Workspace] | None = None
    """None under `next`, which changes nothing."""
    submission: str = ""
    cold: bool = False
    history: History | None = None
    """Under `next`, the record."""
    began: float = field(default_factory=monotonic)

    @property
    def throttle(self) -> Throttle:
        assert self.held
        return self.held[0].throttle

    @property
    def workspace(self) -> Workspace:
        assert self.held
        return self.held[1]

    @property
    def reported(self) -> ReportedFile:
        """From its `attempt_started` until it is recorded."""
        return ReportedFile(self.workspace.journal.refs, self.state.in_flight[self.assignment.turn])

    def read(self, path: str) -> bytes:
        """A file of the record; empty if it is not there."""
        return (
            self.history.read(path) or b""
            if self.history
            else self.workspace.journal.log.read(path)
        )

    @property
    def session(self) -> Session:
        keeps = self.state.mode.keeps_sessions
        return self.state.session_of(self.assignment.address) if keeps else Session()

    @property
    def progress(self) -> Progress:
        progress = self.state.progress_of(self.assignment.turn)
        is_apart = self.held and self.workspace.is_apart
        return replace(progress, code_before=self.workspace.code) if is_apart else progress
