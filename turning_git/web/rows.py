"""An event as a row of the timeline. Whatever may be long is left to `details`."""

from typing import Any

from turning_git.record import events as e
from turning_git.record.state import State
from turning_git.views.subjects import subject
from turning_git.views.text import headline, one_line

Row = dict[str, Any]
_WIDTH = 160
_PLOTTED = (
    e.RunStarted,
    e.ItemsAdded,
    e.ItemsJudged,
    e.ItemsReopened,
    e.AttemptRecorded,
    e.Joined,
    e.Ruling,
    e.Ending,
)


def row_of(event: e.Event, state: State) -> Row:
    """`state` is as the event left it."""
    row = {"seq": event.seq, "at": event.at, "type": event.type, **_particulars(event, state)}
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
                "cause": event.root_cause,
                "files": event.change and event.change.count,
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
            name = one_line(event.name, 1000)
            return {"lane": event.sender, "text": name, "version": event.version}
        case e.MessageRejected():
            return {"lane": event.sender}
        case e.SessionReconstructed():
            return {"lane": event.address, "text": one_line(event.reason, _WIDTH)}
        case e.Ruling(turn=int(turn)):
            return {"lane": e.USER, "turn": turn, "standing": state.outcomes[turn].state}
        case e.ItemsAdded():
            return {"ids": [one_line(item.id, _WIDTH) for item in event.items]}
        case e.ItemsCorrected():
            return {"changed": {t: {"id": one_line(i.id, _WIDTH)} for t, i in event.items.items()}}
        case e.ItemsJudged():
            return {"changed": {t: {"standing": each.state} for t, each in event.by_turn.items()}}
        case e.ItemsReopened():
            return {"changed": {turn: {"standing": "TODO"} for turn in event.turns}}
    return {"lane": e.USER} if isinstance(event, e.UserEdit | e.Ruling) else {}


def _attempt(event: e.AttemptStarted | e.AttemptRecorded | e.AttemptInterrupted) -> Row:
    item = event.item and one_line(event.item, _WIDTH)
    return {"lane": event.address, "turn": event.turn, "attempt": event.attempt, "item": item}


def _point(event: e.Event, state: State) -> dict[str, float | None]:
    """Running totals for the plot. A quest's items end in any order, so they go by count."""
    turn, checks = state.turns_done, state.acceptance.checks
    passing, out_of = sum(not check.fired for check in checks), len(checks)
    if state.mode.has_items:
        passing, out_of = state.standings["PASS"], state.turns_total
        if isinstance(event, e.AttemptRecorded) and event.state == "TODO":
            turn += 1  # a failed try is spent on the item that ends next
    elif isinstance(event, e.AttemptRecorded):
        turn += event.state == "TODO"  # as for items, since a group's turns end in any order
    spend = {"usd": state.cost_usd, "tokens": state.tokens, "seconds": round(state.seconds, 2)}
    return {"turn": turn, "passing": passing, "of": out_of, **spend}
