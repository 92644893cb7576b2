"""A gate's rules, and what comes of running them."""

from typing import Literal

from msgspec import Struct, field

Level = Literal["fail", "review", "skip", "block"]
Verdict = Literal["PASS", "REVIEW", "SKIPPED", "BLOCKED", "UNCHECKED", "FAIL", "ERROR"]
Outcome = Literal["passed", "failed", "skipped"]


class Rule(Struct, frozen=True, omit_defaults=True):
    """Looks for one kind of fault. `args` holds its kind's settings, as {"run": ("pytest",)}."""

    name: str
    kind: str
    args: dict[str, tuple[str, ...]]
    when: Literal["finish", "turn"] = "finish"
    turn_of: str | None = None
    level: Level = "fail"
    supersedes: tuple[str, ...] = ()
    no_regress: bool = False
    escalate: bool = False
    item_scope: bool = False
    coaching: str = ""

    @property
    def screens_items(self) -> bool:
        """Whether it looks at the item, before there is any submission."""
        return self.level in ("skip", "block")


class Fact(Struct, frozen=True, omit_defaults=True):
    where: str
    expected: str
    actual: str
    # A default from a factory is never omitted, and the record has always had this key.
    rule: str = field(default_factory=str)
    test: str = ""
    """The name under which the rule's results have this fault."""
    output: str = ""
    """What the test printed."""


class Check(Struct, frozen=True, omit_defaults=True):
    """One rule, run once. It fired if it has facts."""

    rule: str
    facts: tuple[Fact, ...] = ()
    command: str | None = None
    exit_code: int | None = None

    @property
    def fired(self) -> bool:
        return bool(self.facts)


class Judgement(Struct, frozen=True):
    """`facts` are those of the rules that count, the root cause's first."""

    verdict: Verdict
    root_cause: str | None = None
    facts: tuple[Fact, ...] = ()
    checks: tuple[Check, ...] = ()
