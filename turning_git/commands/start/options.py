"""What the user chose when starting a run, apart from its expression."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from turning_git.errors import TurningError
from turning_git.record.definition import Budget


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
    for_fleet: bool = field(default=False, compare=False)
    """The agents will run on other machines, so they need not be on this one."""
    taken: Sequence[str] = field(default=(), compare=False)
    """The names of the runs on the fleet's remote."""


def budget_with(budget: Budget, options: Options) -> Budget:
    given = {name: getattr(options, f"max_{name}") for name in Budget.__struct_fields__}
    for name, cap in given.items():
        if cap is not None and not 0 < cap < 10**15:
            raise TurningError(f"--max-{name} cannot be {cap}", hint="give a number above 0")
    return replace(budget, **{name: cap for name, cap in given.items() if cap is not None})
