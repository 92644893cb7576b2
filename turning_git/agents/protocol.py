"""What a harness is given and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from turning_git.errors import TurningError
from turning_git.record.agents import Agent, Failure, Usage
from turning_git.system.processes.supervisor import Supervisor


@dataclass(frozen=True)
class Request:
    agent: Agent
    prompt: str
    session: str | None
    """The session to resume; None starts a new one."""
    meter: Usage
    """That session's running totals so far, for programs that report nothing else."""
    history: Callable[[], Sequence[tuple[str, str]]]
    """That session's earlier prompts and results, for harnesses whose memory is `replayed`."""
    worktree: Path
    outbox: Path
    env: Mapping[str, str]
    seconds: float
    supervisor: Supervisor
    show: Callable[[str], None]
    """Tells the user, in a line, what the agent is doing now."""
    system_prompt: str = ""
    """The agent's role. The prompt has it too, but a compaction spares only a system prompt."""
    usd_left: float | None = None
    """What the run's budget still allows."""
    report: Callable[["Reply"], object] = lambda so_far: None
    """Takes the `usage`, `meter` and `compacted` so far, which count if the attempt is cut off."""
    schema: dict[str, Any] | None = None
    """A JSON Schema that the answer must fit, for an agent that `takes_schema`."""


@dataclass(frozen=True)
class Reply:
    text: str = ""
    session: str | None = None
    usage: Usage = field(default_factory=Usage)
    meter: Usage = field(default_factory=Usage)
    log: str = ""
    failure: Failure | None = None
    compacted: bool = False
    """The session's history was replaced by a summary, so its next prompt must stand alone."""


class Harness(Protocol):
    def complete(self, agent: Agent) -> Agent:
        """Fill in `memory`, `has_tools` and defaults; raise TurningError on unusable settings."""

    def check(self, agent: Agent, directory: Path, env: Mapping[str, str]) -> None:
        """Raise TurningError if the agent cannot start here, without spending anything."""

    def generate(self, request: Request) -> Reply:
        """Block until the agent has answered. Whatever goes wrong is a `failure` in the reply."""


def refuse_settings(agent: Agent, *names: str) -> None:
    """For `complete`: settings that the harness would otherwise ignore."""
    for name in names:
        if getattr(agent, name):
            raise TurningError(
                f"the {agent.harness} harness has no use for `{name}`",
                hint="take it out of the agent's name or settings",
            )
