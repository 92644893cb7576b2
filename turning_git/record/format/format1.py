"""Frozen: the words of format 1's work commits and tags, which its events do not keep.

Their ids hash these words. So nothing here may ever change, or use anything from `views`.
"""

import re

from turning_git.language.tree import find
from turning_git.record import events as e
from turning_git.record.agents import Failure
from turning_git.record.state import State

_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def work_text(state: State, event: e.CodeEvent) -> e.CommitText:
    assert event.change
    first, body = _subject(state, event, event.change), ""
    if isinstance(event, e.AttemptRecorded) and not event.failure:
        body = quotation(event.result) if event.result.strip() not in ("", first) else ""
    folded = "".join(f"\n- {_plain(line)}" for line in event.change.folded)
    parts = (first, body, folded and f"Folded commits:{folded}")
    return _signed(state, event, "\n\n".join(filter(None, parts)))


def tag_text(state: State, event: e.Artifact) -> e.CommitText:
    return _signed(state, event, f"{_line(event.name, 200)} v{event.version}, from {event.sender}")


def quotation(text: str, most: int = 16_000) -> str:
    if len(text) > most:
        half = most // 2
        text = f"{text[:half]}\n[... {len(text) - most} characters cut ...]\n{text[-half:]}"
    return "\n".join(f"> {line}" if line else ">" for line in _plain(text).strip("\n").split("\n"))


def _signed(state: State, event: e.Event, message: str) -> e.CommitText:
    name = local = e.USER
    if event.actor not in (None, e.USER) and getattr(event, "driver", None) != "submit":
        node = find(state.team, event.actor or "")
        name = f"{node.title[:60]} ({node.address})" if node else "turning"
        local = node.address.replace("/", ".") if node else "turning"
    return e.CommitText(name, f"{local}@turning.invalid", f"{message}\n")


def _subject(state: State, event: e.CodeEvent, change: e.Change) -> str:
    files = f"{change.count:,} file{'s' * (change.count != 1)}"
    remark = "edits set aside" if event.set_aside else files
    match event:
        case e.AttemptRecorded(failure=None):
            found = re.search(r"^(?!```).*\w.*", event.result[:4096], re.MULTILINE)
            first = _line(found[0].lstrip("# ") if found else event.result)
            first = first or f"Take turn {event.turn}"
            return f"{_line(event.item, 60)}: {first}" if event.item else first
        case e.AttemptRecorded(failure=Failure(detail=detail)):
            return f"{_turn(state, event)}: ERROR, {_line(detail)}"
        case e.AttemptInterrupted():
            return f"{_turn(state, event)} was interrupted ({remark})"
        case e.UserEdit(discard=True):
            return f"user discarded the interrupted work ({remark})"
    named = [_line(name, 200) for name in change.files[:3]]
    rest = change.count - len(named)
    return f"user edited {', '.join(named)}" + (f" and {rest:,} more" if rest else "")


def _turn(state: State, event: e.AttemptRecorded | e.AttemptInterrupted) -> str:
    if event.item is not None:
        return f"item {event.turn}/{state.turns_total} {_line(event.item, 60)}"
    node = find(state.team, event.address)
    who = f"{event.address} {_line(node.title, 60)}" if node else _line(event.address)
    return f"turn {event.turn}/{state.turns_total} {who}"


def _line(text: str, width: int = 72) -> str:
    line = _plain(" ".join(text.lstrip()[: width * 8].split()))
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def _plain(text: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
