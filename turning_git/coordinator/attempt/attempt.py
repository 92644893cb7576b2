"""One attempt, as it passes from step to step."""

from dataclasses import dataclass, field
from time import monotonic
from typing import Literal

from turning_git.agents.protocol import Reply
from turning_git.coordinator.workspace.workspace import Desk, Inspection
from turning_git.record.events import AttemptRecorded, Stop
from turning_git.record.mode import Assignment
from turning_git.record.rules import Judgement
from turning_git.record.state import Progress, Session, State


@dataclass
class Attempt:
    state: State
    assignment: Assignment
    driver: Literal["loop", "next", "submit"]
    held: Desk | None = None
    """None under `next`, which changes nothing."""
    submission: str = ""
    cold: bool = False

    envelope: str = ""
    saw: int = 0
    began: float = field(default_factory=monotonic)
    reply: Reply = field(default_factory=Reply)
    found: Inspection | None = None
    judgement: Judgement | None = None
    acceptance: Judgement | None = None
    part: tuple[str, ...] = ()
    recorded: AttemptRecorded | None = None
    stop: Stop | None = None
    """For the driver to record, once no other attempt is under way."""

    @property
    def desk(self) -> Desk:
        assert self.held
        return self.held

    @property
    def session(self) -> Session:
        keeps = self.assignment.keeps_session
        return self.state.session_of(self.assignment.address) if keeps else Session()

    @property
    def progress(self) -> Progress:
        return self.state.progress_of(self.assignment.turn)

    @property
    def offered(self) -> str:
        """The code that this attempt puts forward."""
        assert self.found
        may_edit = self.assignment.agent.access != "read"
        return self.found.snapshot.tree if may_edit else self.state.code
