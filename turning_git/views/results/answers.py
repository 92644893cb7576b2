"""An answer as data, with its numbers as they were written."""

import json
import re

from turning_git.record.results import UnreadableJson, find_json

_BEYOND_ASCII = re.compile(r"[^ -~]")


class Digits(str):
    """A number as the reply wrote it. As a float, 12.50 would come out as 12.5."""


def value_of(reply: str) -> object:
    """The JSON in a reply, or else its text."""
    if not reply:
        return reply  # as for each of a long list's skipped items
    try:
        value = find_json(reply, decimal=Digits)
        json_text(value)  # Writing runs out of stack at a lesser depth than reading does.
    except (UnreadableJson, RecursionError):
        return reply
    return value


def json_text(value: object) -> str:
    if isinstance(value, Digits):
        return value
    if isinstance(value, dict):
        pairs = (f"{json_text(key)}: {json_text(each)}" for key, each in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(json_text, value)) + "]"
    return _BEYOND_ASCII.sub(_escaped_unless_printable, json.dumps(value, ensure_ascii=False))


def _escaped_unless_printable(character: re.Match[str]) -> str:
    return character[0] if character[0].isprintable() else json.dumps(character[0])[1:-1]
