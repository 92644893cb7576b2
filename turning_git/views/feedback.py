"""Verdicts and facts as text. An agent and a person get the same bytes."""

import json
from collections.abc import Iterable, Sequence

from turning_git.record.events import STANDINGS
from turning_git.record.rules import Check, Fact, Judgement
from turning_git.record.state import State
from turning_git.views.text import one_line, plain


def feedback(judgement: Judgement) -> str:
    cause = f" root cause = {one_line(judgement.root_cause, 200)}" if judgement.root_cause else ""
    return "\n".join([f"{judgement.verdict}.{cause}", *fact_lines(judgement.facts)])


def fact_lines(facts: Iterable[Fact]) -> list[str]:
    lines = (
        f"  Fact: where={one_line(fact.where, 400)} "
        f"expected={_in_quotes(fact.expected)} actual={_in_quotes(fact.actual)}"
        for fact in facts
    )
    return list(dict.fromkeys(lines))


def tally(checks: Sequence[Check]) -> str:
    if not checks:
        return "no checks"
    passing = sum(not check.fired for check in checks)
    return f"{passing} of {len(checks)} checks pass"


def item_counts(state: State) -> dict[str, int]:
    counts: dict[str, int] = {standing: state.standings[standing] for standing in STANDINGS}
    return counts | {"TODO": state.turns_total - state.turns_done}


def standings(state: State) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in item_counts(state).items() if count)


def _in_quotes(text: str) -> str:
    return plain(json.dumps(text, ensure_ascii=False))
