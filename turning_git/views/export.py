"""Concluded items as JSON lines or CSV. Each function gives one whole record, line end included."""

import json
import re
from typing import NamedTuple

from turning_git.record.results import UnreadableJson, find_json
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
