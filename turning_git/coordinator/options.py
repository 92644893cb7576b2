"""What the user chose when starting a run, apart from its expression."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Options:
    """The flags of `turning start`."""

    goal: str | None = None
    name: str | None = None
    base: str | None = None
    dirty: bool = False
    agent: str | None = None
    setup: str | None = None
    checks: Sequence[str] = ()
    protect: Sequence[str] = ()
    gate: Path | None = None
    use_gate: bool = True
    reviews: Sequence[str] = ()
    foreign: bool = False
    """The base is somebody else's branch, whose settings must not be obeyed."""
    until_pass: bool = False
    max_turns: int | None = None
    max_usd: float | None = None
    max_tokens: int | None = None
    max_minutes: float | None = None
