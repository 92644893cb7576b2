"""Verdicts and facts as text. An agent and a person get the same bytes."""

import json
from collections.abc import Iterable, Sequence

from turning_git.record.rules import Check, Fact, Judgement
from turning_git.views.text import one_line, plain


def feedback(judgement: Judgement) -> str:
    cause = f" root cause = {one_line(judgement.root_cause, 200)}" if judgement.root_cause else ""
    return "\n".join([f"{judgement.verdict}.{cause}", *fact_lines(judgement.facts)])


def fact_lines(facts: Iterable[Fact]) -> list[str]:
    return [
        f"  Fact: where={one_line(fact.where, 400)} "
        f"expected={_in_quotes(fact.expected)} actual={_in_quotes(fact.actual)}"
        for fact in facts
    ]


def tally(checks: Sequence[Check]) -> str:
    if not checks:
        return "no checks"
    passing = sum(not check.fired for check in checks)
    return f"{passing} of {len(checks)} checks pass"


def _in_quotes(text: str) -> str:
    return plain(json.dumps(text, ensure_ascii=False))
