"""A review's decision and findings, as `review` and `status` give them."""

from collections.abc import Iterator
from textwrap import indent
from typing import Any

from turning_git.language.tree import parent_of
from turning_git.record import review_parts as parts
from turning_git.record.events import Message
from turning_git.record.state import State
from turning_git.views.files.review_pages import findings_of, name_of, was_closing_turn
from turning_git.views.text import excerpt, one_line, plain

_LONGEST = 4000


def review_fields(state: State) -> dict[str, Any]:
    """Nothing for a run that holds no review."""
    if not state.definition.reviews:
        return {}
    closes = closes_of(state)
    decisions = [
        f"{name_of(state, team)}: " * (len(closes) > 1) + _decision(close)
        for team, close in closes.items()
    ]
    findings = [
        {
            "severity": finding.severity,
            "path": finding.where.path,
            "line": int(finding.where.line),
            "quote": finding.where.quote,
            "what": finding.what,
            "found_by": name_of(state, part.address),
            "address": part.address,
            "turn": part.turn,
        }
        for finding, part in findings_of(state)
    ]
    return {"decision": "\n\n".join(decisions) or None, "findings": findings}


def review_remarks(state: State) -> list[str]:
    if not (state.definition.reviews and state.ending):
        return []
    closes = ["\n".join(_close_lines(state, *each)) for each in closes_of(state).items()]
    rows = [
        f"  {one_line(f.where.path, 400)}:{f.where.line}: {f.severity}: "
        f"{one_line(f.what, _LONGEST)} ({name_of(state, part.address)})\n"
        f"    > {one_line(f.where.quote, 200)}"
        for f, part in findings_of(state)
    ]
    return [*filter(None, closes), "\n".join(["Findings:", *rows]) if rows else "Findings: none"]


def closes_of(state: State) -> dict[str, Message]:
    """The message that ends each review whose last turn was its close, and passed."""
    closes = {}
    for team, mode in state.definition.reviews.items():
        taken = [turn for turn, o in state.outcomes.items() if parent_of(o.address) == team]
        for part in parts.parts_in(state, team, max(taken, default=1)):
            if was_closing_turn(state, part):
                closes[team] = part.messages[1] if mode == "debate" else part.main
    return closes


def _decision(close: Message) -> str:
    return parts.text(close, "decision") or close.body.strip()


def _close_lines(state: State, team: str, close: Message) -> Iterator[str]:
    heading = "Decision" if state.definition.reviews[team] == "debate" else "Answer"
    if decision := _decision(close):
        yield heading + ("" if team == "root" else f" of {name_of(state, team)}") + ":"
        yield indent(plain(excerpt(decision, _LONGEST)), "  ")
    if disagreement := parts.text(close, "disagreement"):
        yield f"Still disputed:\n  {one_line(disagreement, _LONGEST)}"
    if actions := parts.actions(close):
        yield "Actions:"
        yield from (f"  - {one_line(a.what, 400)} ({one_line(a.owner)})" for a in actions)
