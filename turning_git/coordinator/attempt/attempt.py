"""What every step of an attempt is given."""

from dataclasses import dataclass, field
from time import monotonic
from typing import Literal

from turning_git.coordinator.context import RunContext
from turning_git.coordinator.throttle import Throttle
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.record.mode import Assignment
from turning_git.record.state import Progress, Session, State


@dataclass(frozen=True)
class Attempt:
    state: State
    assignment: Assignment
    driver: Literal["loop", "next", "submit"]
    held: tuple[RunContext, Workspace] | None = None
    """None under `next`, which changes nothing."""
    submission: str = ""
    cold: bool = False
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
    def session(self) -> Session:
        keeps = self.state.mode.keeps_sessions
        return self.state.session_of(self.assignment.address) if keeps else Session()

    @property
    def progress(self) -> Progress:
        return self.state.progress_of(self.assignment.turn)
