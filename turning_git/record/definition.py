"""All that `start` freezes, so that no later edit can change a run under way."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from turning_git.record.agents import Agent
from turning_git.record.rules import Rule

# A quest has no schedule. Its expression only gives its two agents their addresses.
WORKER, ESCALATION = "root/01", "root/02"

_YEAR = 365 * 24 * 3600
Seconds = Annotated[float, Meta(gt=0, le=_YEAR)]
Count = Annotated[int, Meta(ge=1, le=1_000_000)]


class Limits(Struct, frozen=True):
    attempt_seconds: Seconds = 1800
    gate_seconds: Seconds = 900
    tries: Count = 3
    breaker: Count = 5
    backoff_seconds: Annotated[float, Meta(ge=0, le=_YEAR)] = 15
    reruns: Annotated[int, Meta(ge=0, le=100)] = 1


class Budget(Struct, frozen=True):
    turns: int = 1000
    usd: float | None = None
    tokens: int | None = None
    minutes: float | None = None


class Sandbox(Struct, frozen=True, omit_defaults=True):
    """How far the sandbox is widened. Paths are as the user wrote them."""

    write: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    network: bool = False


class Quest(Struct, frozen=True):
    task: str
    manual: str
    edits: bool = False
    export: str | None = None
    """From the root of the user's checkout."""


class Task(Struct, frozen=True):
    """The task of a plan that a run was started for."""

    plan: str
    """The plan's path from the root of the user's checkout, or its file's name if it is outside."""
    name: str
    digest: str
    """Stands for the task's text and its issue."""
    flags: dict[str, str]
    """Those that the plan gave it, apart from budgets, each with its value as JSON."""
    order: dict[str, tuple[str, ...]] = {}
    """Every task that the plan then had, with those that must land before it."""


class Definition(Struct, frozen=True, kw_only=True):
    expression: str
    goal: str
    agents: dict[str, Agent]
    roles: dict[str, str]
    rules: tuple[Rule, ...]
    templates: dict[str, str]
    limits: Limits = Limits()
    budget: Budget = Budget()
    setup: str | None = None
    notify: str | None = None
    include: str = ""
    """The patterns of `.worktreeinclude`."""
    on_blocker: Literal["wait", "continue"] = "wait"
    judge: Literal["checkout", "worktree"] = "checkout"
    guard_checks: bool = True
    serial_checks: bool = False
    jobs: int | None = None
    """How many agents of its groups may run at a time, if the user said."""
    until_pass: bool = False
    rounds_of: str = "root"
    """The team whose rounds an early stop and `extend` count. It is the root or its last member."""
    critics_decide: bool = False
    """Whether reports are read for a verdict. Format 1's prompts did not ask for one."""
    directory: str = ""
    """The folder in which checks and `setup` run."""
    sandbox: Sandbox | None = None
    declines_sandbox: bool = False
    """The user gave --no-sandbox, so outside text does not turn it on."""
    uses_forge: bool = False
    """If so, no agent or check gets a forge's token."""
    issue: int | None = None
    """The one that the goal came from."""
    task: Task | None = None
    quest: Quest | None = None
    reviews: dict[str, str] = {}
    """The protocol of each team that is a review, by address."""
    material: str = ""
    """What a review is about, such as a diff."""

    @property
    def acceptance_rules(self) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.rules if rule.when == "finish")

    @property
    def rules_after_turns(self) -> tuple[Rule, ...]:
        """Quick checks stand in for the commands of the gate, but for those that bind a turn."""
        quick = tuple(rule for rule in self.rules if rule.when == "change")
        kept = (r for r in self.acceptance_rules if not quick or r.kind != "run" or r.no_regress)
        return (*quick, *kept)

    def without_export(self) -> "Definition":
        """For a fork, since two runs must not write one file."""
        return replace(self, quest=self.quest and replace(self.quest, export=None))
