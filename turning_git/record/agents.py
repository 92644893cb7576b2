"""An agent as a run freezes it, and what its attempts use up."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Access = Literal["write", "read", "full"]
# own: the program keeps the session. replayed: we resend the conversation. none: always cold.
Memory = Literal["own", "replayed", "none"]
# rate_limit: any refusal that waiting cures. login: any that the account's owner must cure.
Trouble = Literal[
    "crash", "timeout", "rate_limit", "login", "unknown_model", "budget", "session_lost", "gate"
]
Rate = Annotated[float, Meta(ge=0, le=1_000_000)]


class Price(Struct, frozen=True, omit_defaults=True):
    """In dollars for a million tokens."""

    input: Rate
    output: Rate
    cached: Rate | None = None
    """For input that is read from the provider's cache. None means the same as other input."""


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
    effort: str | None = None
    price: Price | None = None
    params: str | None = None
    """More fields for each request, as the text of a JSON object."""
    takes_schema: bool = False
    """Whether its harness can hold an answer to a JSON Schema."""

    @property
    def title(self) -> str:
        return f"{self.harness}/{self.model}" if self.model else self.harness


class Usage(Struct, frozen=True):
    """None means that the harness did not say, which is not the same as zero."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    cached_tokens: int | None = None
    """How much of the input was read from the provider's cache."""
    model: str | None = None
    """The one that answered, which need not be the one that was asked for."""
    estimated: bool = False
    """Some of the cost is a guess, or was worked out from the tokens."""


class Failure(Struct, frozen=True):
    """Why an attempt gave no result to judge."""

    kind: Trouble
    detail: str
    retry_seconds: float | None = None
