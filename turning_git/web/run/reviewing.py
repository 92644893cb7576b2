"""What a run's page opens on: all that a reviewer needs besides the diff."""

from typing import Any

from turning_git.record import review_parts
from turning_git.record.state import Result, State, Status
from turning_git.views.account import without_commit_message
from turning_git.views.files.final_page import failed_rules, loose_ends
from turning_git.views.files.review_pages import CAVEAT
from turning_git.views.status.next_steps import next_steps
from turning_git.views.status.outcome import outcome
from turning_git.views.status.review_result import closes_of
from turning_git.views.status.summary import stop_remarks
from turning_git.views.text import excerpt, one_line, plain
from turning_git.web.run.evidence import evidence

_MOST_DOUBTS = 50
_LONGEST_TEXT = 4000


def for_a_reviewer(state: State, status: Status) -> dict[str, Any]:
    # Failed rules are in the evidence, and open requests have their own place, as links.
    failed = failed_rules(state.ending) if state.ending else []
    doubts = [end for end in loose_ends(state) if end not in failed] if state.ending else []
    return {
        "outcome": outcome(state, status),
        "remarks": stop_remarks(state, status),
        "steps": [step._asdict() for step in next_steps(state, status)],
        "evidence": evidence(state),
        "critics": _critics(state),
        "doubts": [one_line(doubt.what, 400) for doubt in doubts[:_MOST_DOUBTS]],
        "more_doubts": max(len(doubts) - _MOST_DOUBTS, 0),
        "review": _review(state) if state.definition.reviews else None,
    }


def _critics(state: State) -> list[dict[str, Any]]:
    """The last verdict of each, unless it was on a candidate that lost."""
    reports = (news.event for news in state.news if isinstance(news, Result))
    last = {
        report.address: {
            "seq": report.seq,
            "address": report.address,
            "approves": report.critique.verdict == "approve",
            "is_current": report.critique.tree == state.code,
            "report": plain(excerpt(without_commit_message(report.result), _LONGEST_TEXT)).strip(),
        }
        for report in reports
        if report.critique and report.turn not in state.disregarded
    }
    return list(last.values())


def _review(state: State) -> dict[str, Any]:
    """What `status --json` lacks. That has the decision and the findings."""
    closes = closes_of(state).values()
    disputes = (review_parts.text(close, "disagreement") for close in closes)
    actions = (action for close in closes for action in review_parts.actions(close))
    return {
        "disputed": [one_line(text, _LONGEST_TEXT) for text in disputes if text],
        "actions": [f"{one_line(each.what, 400)} ({one_line(each.owner)})" for each in actions],
        "caveat": CAVEAT,
    }
