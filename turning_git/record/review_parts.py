"""Reading a reviewer's part out of its messages. Whether a part is sound is for the gate to say."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from turning_git.language.tree import team_around
from turning_git.record.events import Message
from turning_git.record.items import field_named
from turning_git.record.state import ReviewPart, State

STANCES = ("supports", "challenges", "refines")
SEVERITIES = ("critical", "high", "medium", "low")
STATUSES = ("verified", "partial", "unverified", "resolved")
OPEN_STATUSES = ("partial", "unverified")
# These run to the end of their line in YAML, as a body does: code is full of `#` and `:`.
PROSE_FIELDS = ("quote", "what", "premise", "reason", "command", "output", "disagreement")


class Quotation(NamedTuple):
    path: str
    line: str
    quote: str


class Finding(NamedTuple):
    severity: str
    where: Quotation
    what: str


class Evidence(NamedTuple):
    where: Quotation | None
    command: str
    output: str


class Action(NamedTuple):
    what: str
    owner: str


class Premise(NamedTuple):
    id: str
    text: str
    status: str
    messages: tuple[str, ...]
    reason: str


def parts_in(state: State, team: str, since_turn: int = 1) -> list[ReviewPart]:
    """Only turns that passed are here, so nothing that the gate refused is ever shown."""
    recent = (part for part in state.parts if part.turn >= since_turn)
    return [part for part in recent if team_around(state.team, part.address).address == team]


def has(data: Any, name: str) -> bool:
    return field_named(name, _fields(data)) is not None


def text(data: Any, *names: str) -> str:
    """The first of these fields that is there, as text."""
    found = next((value for name in names if (value := _field(data, name))), "")
    return " ".join(_leaves(found)).strip()


def claim_text(message: Message) -> str:
    return text(message, "claim") or message.body.strip()


def parent_claim(message: Message) -> str | None:
    return message.reply_to or next(iter(cited(text(message, "reply_to"))), None)


def cited(words: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"\bm[0-9]+\b", words.lower())))


def findings(message: Message) -> list[Finding]:
    return [
        Finding(text(f, "severity").lower(), _quotation(f), text(f, "what", "problem", "message"))
        for f in _entries(message, "findings")
    ]


def evidence(message: Message) -> list[Evidence]:
    return [
        Evidence(
            _quotation(entry) if has(entry, "path") or has(entry, "quote") else None,
            text(entry, "command"),
            text(entry, "output"),
        )
        for entry in _entries(message, "evidence")
    ]


def actions(message: Message) -> list[Action]:
    return [Action(text(a, "what"), text(a, "owner")) for a in _entries(message, "actions")]


def ledger(message: Message) -> list[Premise]:
    return [
        Premise(
            text(entry, "id"),
            text(entry, "premise"),
            text(entry, "status").lower(),
            cited(text(entry, "messages")),
            text(entry, "reason"),
        )
        for entry in _entries(message, "ledger")
    ]


def last_ledger(state: State, team: str) -> list[Premise]:
    written = (ledger(part.main) for part in reversed(parts_in(state, team)))
    return next(filter(None, written), [])


def is_called(premise: Premise, name: str) -> bool:
    words = _folded(name)
    by_id = bool(premise.id) and re.match(rf"{re.escape(_folded(premise.id))}(?!\w)", words)
    return bool(by_id) or words == _folded(premise.text)


def _folded(words: str) -> str:
    return " ".join(words.casefold().split()).rstrip(".")


def _quotation(data: Any) -> Quotation:
    path, line = text(data, "path", "file").removeprefix("./"), text(data, "line")
    if not line and (both := re.fullmatch(r"(.+):([0-9]+)", path)):
        path, line = both.groups()
    span, quote = re.fullmatch(r"([0-9]+)\s*[-–]\s*[0-9]+", line), text(data, "quote")
    in_backticks = re.fullmatch(r"`+([^`]+)`+", quote)
    return Quotation(path, span[1] if span else line, in_backticks[1] if in_backticks else quote)


def _entries(data: Any, name: str) -> list[Any]:
    value = _field(data, name)
    return value if isinstance(value, list) else [value] if value else []


def _field(data: Any, name: str) -> Any:
    fields = _fields(data)
    return fields.get(field_named(name, fields) or name)


def _fields(data: Any) -> dict[str, Any]:
    if isinstance(data, Message):
        # They belong under `data`, but a finding that is written beside it must not be lost.
        return data.extra | data.data
    return data if isinstance(data, dict) else {}


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    elif value is not None:
        yield str(value)
