"""What the user chose when starting a run, apart from its expression."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from turning_git.coordinator.reporter import Reporter
from turning_git.errors import TurningError
from turning_git.record.definition import Budget, Sandbox, Task
from turning_git.store.repository import Repository
from turning_git.system.settings import Settings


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
    quick_checks: Sequence[str] = ()
    no_new_failures: bool = False
    prove: bool = False
    directory: str | None = None
    sandbox: bool | None = None
    """None leaves it to the settings."""
    uses_forge: bool = False
    issue_number: int | None = None
    task: Task | None = None
    jobs: int | None = None
    until_pass: bool = False
    all_rounds: bool = False
    is_shipped_team: bool = False
    """The user wrote no expression, and so counted on no number of rounds."""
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


def sandbox_of(options: Options, settings: Settings) -> Sandbox | None:
    is_on = bool(settings.sandbox) if options.sandbox is None else options.sandbox
    widened = settings.sandbox if isinstance(settings.sandbox, Sandbox) else Sandbox()
    return widened if is_on else None


def with_directory(
    options: Options, where: Path, repository: Repository, reporter: Reporter
) -> Options:
    """With `directory` from the repository's root. It is typed from `where`, or else from there."""
    root, where = repository.checkout.resolve(), where.resolve()
    if options.directory is None:
        if where != root and where.is_relative_to(root):
            inside = where.relative_to(root)
            reporter.warn(
                f"checks and setup run at the repository's root; `--dir .` runs them in {inside}"
            )
        return options
    for folder in ((start / options.directory).resolve() for start in (where, root)):
        if folder.is_dir() and folder.is_relative_to(root):
            return dataclasses.replace(options, directory="/".join(folder.relative_to(root).parts))
    hint = "name a folder inside the repository"
    raise TurningError(f"--dir {options.directory[:200]!r} names no folder here", hint=hint)
