"""Verdicts and facts as agents get them, and the counts that people get too."""

import json
from collections.abc import Mapping, Sequence
from itertools import groupby

from turning_git.record.events import STANDINGS, Standing
from turning_git.record.format import layout
from turning_git.record.rules import Check, Fact, Judgement, TestGroup, tests_in
from turning_git.record.state import State
from turning_git.views.labels import built_in_failure, standing_after
from turning_git.views.text import counted, listed, one_line, plain

TEST_GROUPS: dict[TestGroup, str] = {
    "broken": "Broken",
    "still_failing": "Still failing",
    "fixed": "Fixed",
    "flaky": "Flaky",
    "proving": "Proving the change, by failing without it",
    "gone": "No longer run",
}
AGES = {None: "", "change": ", broken by this change", "base": ", still failing as on the base"}


def feedback(judgement: Judgement) -> str:
    cause = f" root cause = {one_line(judgement.root_cause, 200)}" if judgement.root_cause else ""
    return "\n".join(
        [f"{judgement.verdict}.{cause}", *fact_lines(judgement.facts, judgement.root_cause)]
    )


def fact_lines(facts: Sequence[Fact], named: str | None = None) -> list[str]:
    """Under a heading for each rule and age, unless all are of the rule that is already `named`."""
    lines = []
    has_headings = any(fact.since or fact.rule not in (named, "") for fact in facts)
    for (rule, since), group in groupby(facts, lambda fact: (fact.rule, fact.since)):
        lines += [f"  Rule {one_line(rule, 200)}{AGES[since]}:"] if has_headings else []
        lines += dict.fromkeys(map(_fact, group))
    logs = dict.fromkeys(fact.log for fact in facts if fact.log)
    return lines + [f"  The whole output is in {layout.RUN_DIR}/{log}" for log in logs]


def _fact(fact: Fact) -> str:
    is_named = fact.test in fact.where or fact.test in fact.expected
    test = "" if is_named else f" test={in_quotes(fact.test)}"
    text = (
        f"  Fact: where={one_line(fact.where, 400)} "
        f"expected={in_quotes(fact.expected)} actual={in_quotes(fact.actual)}{test}"
    )
    if fact.output:
        text += f" output={in_quotes(fact.output)}"
    return text + repeats_of(fact)


def repeats_of(fact: Fact) -> str:
    similar = listed(fact.similar, fact.repeats)
    return f"\n    {fact.repeats:,} more like it: {similar}" if fact.repeats else ""


def test_lines(checks: Sequence[Check]) -> list[str]:
    """What the change has done to the tests, as in "Fixed (2): a, b"."""
    return [
        f"{label} ({len(names):,}): {listed(names, most=8)}"
        for label, names in tests_by_label(checks).items()
    ]


def tests_by_label(checks: Sequence[Check]) -> dict[str, list[str]]:
    """The record also counts a test that is no longer run as broken. It is listed only once."""
    groups = {group: tests_in(checks, group) for group in TEST_GROUPS}
    gone = set(groups["gone"])
    groups["broken"] = [name for name in groups["broken"] if name not in gone]
    return {TEST_GROUPS[group]: names for group, names in groups.items() if names}


def standing(judgement: Judgement) -> str:
    """How the acceptance rules fare."""
    lines = [f"When last run, {tally(judgement.checks)}.", *test_lines(judgement.checks)]
    return "\n".join([*lines, *fact_lines(judgement.facts)])


def tally(checks: Sequence[Check]) -> str:
    """Only the user's own rules are counted. One of turning's is spelled out if it fails."""
    own = users_checks(checks)
    passing = sum(not check.fired for check in own)
    count = f"{passing} of {len(own)} checks pass" if own else ""
    failures = " and ".join(filter(None, (built_in_failure(c.rule) for c in checks if c.fired)))
    link = ", but " if passing == len(own) else ", and "
    return link.join(filter(None, [count, failures])) or "no checks"


def users_checks(checks: Sequence[Check]) -> list[Check]:
    return [check for check in checks if not built_in_failure(check.rule)]


def item_counts(state: State) -> dict[Standing, int]:
    counts = {standing: state.standings[standing] for standing in STANDINGS}
    return counts | {"TODO": state.turns_total - state.turns_done}


def unpassed_edits(state: State) -> str:
    ids = [state.items[turn - 1].id for turn in sorted(state.unpassed_edits)]
    whose = counted(len(ids), "reopened item")
    return f"the code still has the earlier edits of {whose}: {listed(ids, most=5)}"


def standings(state: State) -> str:
    """As in "4 passed, 1 gave up"."""
    return standings_text(item_counts(state))


def standings_text(counts: Mapping[Standing, int]) -> str:
    return ", ".join(f"{n:,} {standing_after(n, standing)}" for standing, n in counts.items() if n)


def in_quotes(text: str) -> str:
    return plain(json.dumps(text, ensure_ascii=False))
