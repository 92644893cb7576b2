"""Concluded items as JSON lines or CSV. Each function gives one whole record, line end included."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from turning_git.errors import TurningError
from turning_git.record.events import AttemptRecorded, Event
from turning_git.record.results import UnreadableJson, find_json
from turning_git.record.state import State
from turning_git.views.text import plain

_BEYOND_ASCII = re.compile(r"[^ -~]")
_FORMULA = re.compile(r"[\s\u200b-\u200f\u2060\ufeff]*?[=+\-@\t\r＝＋－＠]")


class Row(NamedTuple):
    id: str
    state: str
    tries: int
    result: str


class _Digits(str):
    """A number as the reply wrote it. As a float, 12.50 would come out as 12.5."""


def json_line(row: Row) -> str:
    return _json(row._asdict() | {"result": _value_of(row.result)}) + "\n"


def csv_header() -> str:
    return ",".join(Row._fields) + "\n"


def csv_line(row: Row) -> str:
    value = _value_of(row.result)
    result = value if isinstance(value, str) else _json(value)
    return f"{_cell(row.id)},{_cell(row.state)},{row.tries},{_cell(result)}\n"


def _value_of(reply: str) -> object:
    try:
        value = find_json(reply, decimal=_Digits)
        _json(value)  # Writing runs out of stack at a lesser depth than reading does.
    except (UnreadableJson, RecursionError):
        return reply
    return value


def _json(value: object) -> str:
    if isinstance(value, _Digits):
        return value
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_json(key)}: {_json(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_json, value)) + "]"
    return _BEYOND_ASCII.sub(_escaped_unless_printable, json.dumps(value, ensure_ascii=False))


def _escaped_unless_printable(character: re.Match[str]) -> str:
    return character[0] if character[0].isprintable() else json.dumps(character[0])[1:-1]


def _cell(text: str) -> str:
    """Always in quotes, as a spreadsheet may also split at semicolons and tabs."""
    guard = "'" if _FORMULA.match(text) else ""
    return '"' + guard + plain(text).replace('"', '""') + '"'


def exported(shards: Iterable[tuple[State, Iterable[Event]]], *, csv: bool) -> Iterator[str]:
    """Items are dealt to shards like cards, so taking one from each in turn restores the list."""
    lines = {
        (turn, shard): line
        for shard, (state, events) in enumerate(shards)
        for turn, line in _lines_by_turn(state, events, csv=csv).items()
    }
    yield from [csv_header()] if csv else []
    yield from (lines[key] for key in sorted(lines))


def _lines_by_turn(state: State, events: Iterable[Event], *, csv: bool) -> dict[int, str]:
    if not state.mode.has_items:
        hint = f"see `turning events {state.run}`, or `turning show TURN`"
        raise TurningError(f"run {state.run!r} is a team, and only a quest has items", hint=hint)
    return {e.turn: item_line(state, e, csv=csv) for e in concluding(events)}


def concluding(events: Iterable[Event]) -> Iterator[AttemptRecorded]:
    return (e for e in events if isinstance(e, AttemptRecorded) and e.state != "TODO")


def item_line(state: State, event: AttemptRecorded, *, csv: bool) -> str:
    outcome = state.outcomes[event.turn]
    row = Row(event.item or "", outcome.state, outcome.tries, event.result.strip())
    return csv_line(row) if csv else json_line(row)
