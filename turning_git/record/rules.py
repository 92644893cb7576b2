"""A gate's rules, and what comes of running them."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct, field

Level = Literal["fail", "review", "skip", "block"]
Verdict = Literal["PASS", "REVIEW", "SKIPPED", "BLOCKED", "UNCHECKED", "FAIL", "ERROR"]
Detail = Literal["tests", "findings", "command"]
Outcome = Literal["passed", "failed", "skipped"]


class Rule(Struct, frozen=True, omit_defaults=True):
    """Looks for one kind of fault. `args` holds its kind's settings, as {"run": ("pytest",)}."""

    name: str
    kind: str
    args: dict[str, tuple[str, ...]]
    when: Literal["finish", "turn", "change"] = "finish"
    """A rule for each change is a quick check: it informs the team, and never the verdict."""
    turn_of: str | None = None
    level: Level = "fail"
    supersedes: tuple[str, ...] = ()
    no_regress: bool = False
    escalate: bool = False
    item_scope: bool = False
    coaching: str = ""
    tolerate_base: bool = False
    prove: bool = False
    from_file: bool = False
    reads_fields: bool = False
    """Its `{{ item.NAME }}` were checked at `scan`, so an item without one is an error."""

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
    since: Literal["change", "base"] | None = None
    """Whether the fault is new or old, if it was compared with the base."""
    similar: tuple[str, ...] = ()
    """The first few of the `repeats` others that fail in nearly the same way."""
    repeats: int = 0
    log: str = ""
    """The file of the record that has the rule's whole output."""


class Comparison(Struct, frozen=True, omit_defaults=True):
    """How a rule's tests fare on some code, set against the base."""

    detail: Detail
    fixed: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()
    """They fail and did not on the base, or they passed there and no longer run."""
    still_failing: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    proving: tuple[str, ...] = ()
    """They fail without the change, and pass with it."""
    gone: tuple[str, ...] = ()
    """They ran on the base, and are now missing, skipped or never reached."""
    may_hide_failures: bool = False
    skipped_beside_proof: tuple[str, ...] = ()
    """New tests that did not run, although the proof is only that their file did not load."""


class Check(Struct, frozen=True, omit_defaults=True):
    """One rule, run once. It fired if it has facts."""

    rule: str
    facts: tuple[Fact, ...] = ()
    command: str | None = None
    exit_code: int | None = None
    tests: Comparison | None = None

    @property
    def fired(self) -> bool:
        return bool(self.facts)


class Judgement(Struct, frozen=True):
    """`facts` are those of the rules that count, the root cause's first."""

    verdict: Verdict
    root_cause: str | None = None
    facts: tuple[Fact, ...] = ()
    checks: tuple[Check, ...] = ()


TestGroup = Literal["fixed", "broken", "still_failing", "flaky", "proving", "gone"]


def tests_in(checks: Iterable[Check], group: TestGroup) -> list[str]:
    """Across all the rules that run a command."""
    compared = (check.tests for check in checks if check.tests and check.command)
    return list(dict.fromkeys(name for tests in compared for name in getattr(tests, group)))


def tells_change_from_base(checks: Iterable[Check]) -> bool:
    return any(check.tests and (check.tests.fixed or check.tests.proving) for check in checks)
