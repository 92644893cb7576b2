"""An event as a row of the timeline. Whatever may be long is left to `details`."""

from collections.abc import Callable, Sequence
from typing import Any

from turning_git.language.tree import Team, find
from turning_git.record import events as e
from turning_git.record.items import Item
from turning_git.record.rules import Fact
from turning_git.record.state import State
from turning_git.views.feedback import tally, users_checks
from turning_git.views.labels import built_in_failure
from turning_git.views.results.cells import text_of
from turning_git.views.subjects import is_usual_recap, subject
from turning_git.views.text import headline, one_line

Row = dict[str, Any]
Redact = Callable[[str], str]
"""The record has items as they are, and a secret in one cannot be found once it is cut."""

_WIDTH = 160
_LONGEST_ABOUT = 300
# Names differ most at their ends, so only the page may shorten one.
_LONGEST_NAME = 1000
_PLOTTED = (
    e.RunStarted,
    e.ItemsAdded,
    e.ItemsJudged,
    e.ItemsReopened,
    e.AttemptRecorded,
    e.Joined,
    e.Ruling,
    e.Ending,
    e.UserEdit,
    e.BranchMerged,
    e.GateAmended,
)


def row_of(event: e.Event, state: State, redact: Redact) -> Row:
    """`state` is as the event left it."""
    row = {"seq": event.seq, "at": event.at, "type": event.type}
    row |= _particulars(event, state) | _about_items(event, state, redact)
    if "text" not in row:
        row["text"] = subject(event, state)
    if isinstance(event, _PLOTTED):
        row["point"] = _point(event, state)
    return {key: value for key, value in row.items() if value is not None}


def _particulars(event: e.Event, state: State) -> Row:
    match event:
        case e.AttemptStarted() | e.AttemptInterrupted():
            return _attempt(event)
        case e.AttemptRecorded():
            said = event.failure.detail if event.failure else event.result
            return _attempt(event) | {
                "text": one_line(said, _WIDTH) if event.item else headline(said, _WIDTH),
                "verdict": event.verdict,
                "standing": event.state,
                "cause": event.root_cause and _cause(event.root_cause),
                "critique": event.critique and event.critique.verdict,
                "rules": _rules(event.facts) if event.item else None,
                "files": event.change and event.change.count,
                "checks": _tally(event),
                "seconds": event.seconds,
                "tries": state.tries_of(event.turn),
            }
        case e.Message():
            return {
                "lane": event.sender,
                "text": headline(event.body, _WIDTH),
                "id": event.id,
                "kind": event.kind,
                "to": event.to,
                "reply_to": event.reply_to,
            }
        case e.Artifact():
            name = _name(event.name)
            return {"lane": event.sender, "text": name, "version": event.version}
        case e.MessageRejected():
            return {"lane": event.sender}
        case e.SessionReconstructed():
            reason = one_line(event.reason, _WIDTH)
            return {"lane": event.address, "text": reason, "is_usual": is_usual_recap(state, event)}
        case e.GroupStarted():
            return _group(event, state)
        case e.Joined():
            return _join(event)
        case e.UserEdit():
            return {"lane": e.USER, "files": event.change and event.change.count}
        case e.Ruling():
            return {"lane": e.USER}
    return {}


def _about_items(event: e.Event, state: State, redact: Redact) -> Row:
    match event:
        case e.Ruling(turn=int(turn)):
            ruled = "approved" if event.approved else "rejected"
            return {
                "turn": turn,
                "item": _name(state.items[turn - 1].id),
                "standing": state.outcomes[turn].state,
                "text": one_line(": ".join(filter(None, [ruled, event.note])), _WIDTH),
            }
        case e.ItemsAdded():
            return {"added": [_item(item, redact) for item in event.items]}
        case e.ItemsCorrected():
            return {"changed": {t: _item(i, redact) for t, i in event.items.items()}}
        case e.ItemsJudged():
            judged = event.by_turn.items()
            return {
                "changed": {t: {"standing": v.state, "rules": _rules(v.facts)} for t, v in judged}
            }
        case e.ItemsReopened():
            return {"changed": {turn: {"standing": "TODO"} for turn in event.turns}}
    return {}


def _item(item: Item, redact: Redact) -> Row:
    """An id may be only a number or a hash, so the beginning of the fields goes with it."""
    values = (text for text in map(text_of, item.fields.values()) if text and text != item.id)
    return {"id": _name(item.id), "about": one_line(redact(" · ".join(values)), _LONGEST_ABOUT)}


def _name(name: str) -> str:
    return one_line(name, _LONGEST_NAME)


def _tally(event: e.AttemptRecorded) -> str | None:
    """Of the attempt's own code, which in a group is not the run's."""
    checks = event.acceptance.checks if event.acceptance else ()
    return tally(checks) if users_checks(checks) else None


def _cause(rule: str) -> str:
    return built_in_failure(rule) or f"rule {one_line(rule)}"


def _rules(facts: Sequence[Fact]) -> list[str] | None:
    return list(dict.fromkeys(one_line(fact.rule, _WIDTH) for fact in facts)) or None


def _group(event: e.GroupStarted, state: State) -> Row:
    group = find(state.team, event.group)
    assert isinstance(group, Team)
    members = [{"address": m.address, "name": one_line(m.title, 60)} for m in group.members]
    return {"group": event.group, "is_best": group.kind == "best", "members": members}


def _join(event: e.Joined) -> Row:
    fields = ("address", "verdict", "doubts", "others_tests", "lines")
    ranking = [{field: getattr(each, field) for field in fields} for each in event.ranking]
    return {"group": event.group, "kept": event.kept, "ranking": ranking}


def _attempt(event: e.AttemptStarted | e.AttemptRecorded | e.AttemptInterrupted) -> Row:
    item = event.item and _name(event.item)
    return {"lane": event.address, "turn": event.turn, "attempt": event.attempt, "item": item}


def _point(event: e.Event, state: State) -> dict[str, float | None]:
    """The plot's totals. Items and a group's turns end in any order, so they go by count."""
    turn, checks = state.turns_done, users_checks(state.acceptance.checks)
    passing, out_of = sum(not check.fired for check in checks), len(checks)
    if state.mode.has_items:
        passing, out_of = state.standings["PASS"], state.turns_total
    if isinstance(event, e.AttemptRecorded) and event.state == "TODO":
        turn += 1  # a failed try is spent on the turn that ends next
    spend = {"usd": state.cost_usd, "tokens": state.tokens, "seconds": round(state.seconds, 2)}
    return {"turn": turn, "passing": passing, "of": out_of, **spend}
