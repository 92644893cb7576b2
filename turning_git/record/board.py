"""The board's rules: which messages are accepted, who must answer, and who sees what."""

import re
from typing import Any

from msgspec import Struct

from turning_git.errors import TurningError, nearest
from turning_git.language.tree import Leaf, find, is_within, parent_of, team_around
from turning_git.record.events import KINDS, USER, Kind, Message
from turning_git.record.groups import MemberState
from turning_git.record.state import State

_ALWAYS_ON_BOARD: tuple[Kind, ...] = ("question", "blocker", "decision", "handoff", "steer")


class Draft(Struct, frozen=True, kw_only=True):
    """A message as its sender typed it."""

    body: str = ""
    kind: str | None = None
    to: tuple[str, ...] = ()
    reply_to: str | None = None
    owner: str | None = None
    due: str | None = None
    needs_reply: bool = False
    artifacts: tuple[str, ...] = ()
    data: dict[str, Any] = {}
    extra: dict[str, Any] = {}


def accept(state: State, sender: str, draft: Draft, turn: int) -> Message:
    """The message that a draft makes, or a TurningError that tells the sender how to mend it."""
    kind = _kind(draft, sender)
    if not (draft.body.strip() or draft.artifacts or draft.data or kind == "ack"):
        unknown = f", not in {', '.join(list(draft.extra)[:5])}" if draft.extra else ""
        raise TurningError("the message is empty", hint=f"write its text as the body{unknown}")
    earlier = _replied_to(state, draft.reply_to)
    request = state.open_requests.get(earlier.id) if earlier else None

    to = [_resolve(state, sender, name) for name in draft.to]
    if not to:
        to = [earlier.sender if earlier and kind == "answer" else "all"]
    reassigns = kind == "steer" and request is not None and draft.owner is not None
    needs_reply = not reassigns and (draft.needs_reply or kind in ("question", "blocker"))
    owner = None
    if draft.owner:
        named = _resolve(state, sender, draft.owner)
        owner = _owner(state, sender, [named])
        to += [owner] if named == USER or not _includes(to, sender, owner) else []
    elif needs_reply:
        owner = USER if kind == "blocker" and USER in to else _owner(state, sender, to)
    to += state.names.mentioned(draft.body)
    team = "root" if sender == USER else team_around(state.team, sender).address
    if kind == "handoff" and "all" not in to and team != "root":
        to.append(team_around(state.team, team).address)

    out_of_turn = sender != USER and not state.has_the_floor(sender, turn)
    # While someone else is acting, the file may well be theirs.
    trusted = not (out_of_turn and state.acting)
    return Message(
        id=state.next_message_id,
        sender=sender,
        kind=kind,
        to=tuple(dict.fromkeys(to)),
        body=draft.body,
        turn=turn,
        reply_to=earlier.id if earlier else None,
        owner=owner,
        due=_due(draft.due),
        needs_reply=needs_reply,
        closes=kind == "answer" and trusted and request is not None and request.owner == sender,
        out_of_turn=out_of_turn,
        data=draft.data,
        extra=draft.extra,
    )


def reaches(message: Message, address: str) -> bool:
    return address != message.sender and _includes(message.to, message.sender, address)


def team_of(sender: str) -> str:
    return "root" if sender == USER else parent_of(sender)


def is_on_board(message: Message) -> bool:
    is_about_request = message.needs_reply or message.closes
    return message.to != ("team",) or is_about_request or message.kind in _ALWAYS_ON_BOARD


def is_overdue(state: State, message: Message) -> bool:
    return message.due is not None and state.current_turn > int(message.due.split()[1])


def blocker_for_user(state: State) -> Message | None:
    """An open blocker that the run must wait for."""
    if state.definition.on_blocker == "wait":
        for request in state.open_requests.values():
            message = request.message
            if message.kind == "blocker" and request.owner == USER and USER in message.to:
                return message
    return None


def _resolve(state: State, sender: str, name: str) -> str:
    """In a group, `team` is the team around the group, which only its address can say."""
    found = state.names.resolve(name)
    team = team_around(state.team, sender).address if found == "team" and sender != USER else None
    return team if team and team != parent_of(sender) else found


def _may_know(state: State, message: Message) -> bool:
    """A member of a group knows nothing of what the others have sent since it started."""
    group = state.whole_run.group
    if not (group and isinstance(state, MemberState)):
        return True
    return message.seq < group.seq or message.seq in state.seen


def _includes(to: tuple[str, ...] | list[str], sender: str, address: str) -> bool:
    return any(name == "all" or is_within(address, _scope(name, sender)) for name in to)


def _scope(name: str, sender: str) -> str:
    return {"all": "root", "team": team_of(sender)}.get(name, name)


def _kind(draft: Draft, sender: str) -> Kind:
    word = (draft.kind or "update").strip().lower()
    kind = next((known for known in KINDS if known == word), None)
    if kind is None:
        raise TurningError(
            f"{word[:80]!r} is not a kind of message",
            hint=f"{nearest(word, KINDS)}the kinds are {', '.join(KINDS)}",
        )
    if kind == "steer" and sender != USER:
        raise TurningError("only the user may steer", hint="send a decision or an update")
    return kind


def _replied_to(state: State, typed: str | None) -> Message | None:
    if not typed:
        return None
    number = re.fullmatch(r"[@#]?m?([0-9]+)", typed.strip().lower())
    found = state.messages.get(f"m{number[1]}") if number else None
    if found and _may_know(state, found):
        return found
    numbers = [int(id_[1:]) for id_, each in state.messages.items() if _may_know(state, each)]
    known = f"m{min(numbers)} to m{max(numbers)}" if numbers else "none yet"
    raise TurningError(
        f"reply_to names no message: {typed[:80]!r}", hint=f"give one message's id ({known})"
    )


def _due(typed: str | None) -> str | None:
    if not typed:
        return None
    if number := re.fullmatch(r"(?:turn)?\s*([0-9]{1,12})", typed.strip().lower()):
        return f"turn {int(number[1])}"
    raise TurningError(f"due is not a turn: {typed[:80]!r}", hint="write it as `due: turn 8`")


def _owner(state: State, sender: str, to: list[str]) -> str:
    scopes = {_scope(name, sender) for name in to} - {USER}
    if len(set(to)) == 1 and isinstance(find(state.team, to[0]), Leaf):
        return to[0]
    if not state.mode.keeps_sessions:
        return USER
    after = state.current_turn - (not state.acting)
    turns = (_next_other_turn(state, scope, sender, after) for scope in scopes)
    soonest = min(filter(None, turns), default=None)
    return state.schedule.slot_at(soonest).leaf.address if soonest else USER


def _next_other_turn(state: State, scope: str, sender: str, after: int) -> int | None:
    turn = state.schedule.next_turn_of(scope, after)
    while turn and state.schedule.slot_at(turn).leaf.address == sender:
        turn = state.schedule.next_turn_of(scope, turn)
    return turn
