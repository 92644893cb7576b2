"""An agent as a run freezes it, and what its attempts use up."""

from typing import Literal

from msgspec import Struct

Access = Literal["write", "read", "full"]
# own: the program keeps the session. replayed: we resend the conversation. none: always cold.
Memory = Literal["own", "replayed", "none"]
Trouble = Literal["crash", "timeout", "rate_limit", "login", "session_lost", "gate"]


class Agent(Struct, frozen=True, omit_defaults=True):
    harness: str
    model: str | None = None
    access: Access = "write"
    memory: Memory = "none"
    has_tools: bool = True
    role: str | None = None
    focus: str | None = None
    command: tuple[str, ...] = ()
    args: tuple[str, ...] = ()
    wrap: tuple[str, ...] = ()
    base_url: str | None = None
    key_env: str | None = None

    @property
    def title(self) -> str:
        return f"{self.harness}/{self.model}" if self.model else self.harness


class Usage(Struct, frozen=True):
    """None means that the harness did not say, which is not the same as zero."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None


class Failure(Struct, frozen=True):
    """Why an attempt gave no result to judge."""

    kind: Trouble
    detail: str
    retry_seconds: float | None = None
