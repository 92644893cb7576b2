"""Which news an envelope holds, and how much of each."""

from bisect import bisect_right

from msgspec import Struct

from turning_git.language.tree import is_within, team_around
from turning_git.record.board import reaches
from turning_git.record.events import Artifact, Message, MessageRejected
from turning_git.record.state import News, Result, State
from turning_git.views.entries import entry, pointer

# Characters. The first has room for the largest message that can be sent.
_UNSEEN_MESSAGES = 400_000
_UNSEEN_RESULTS = 32_000
_HISTORY = 24_000
_FURTHEST_BACK = 2_000


class Digest(Struct, frozen=True):
    earlier: list[str]
    new: list[str]
    has_gap: bool
    """There is still earlier history, which is only in the run directory."""


def digest(state: State, address: str, *, cold: bool) -> Digest:
    session = state.session_of(address)
    first_unseen = bisect_right(state.news, session.cursor, key=state.heard_at)
    since = session.last_acted if cold else session.cursor

    def concerns(news: News) -> bool:
        return _concerns(state, address, news, cold=cold, since=since)

    def is_after(news: News, seq: int) -> bool:
        return state.heard_at(news, address) > seq

    # A join releases to everybody what this agent may have heard inside its own member.
    recent = [news for news in state.news[first_unseen:] if concerns(news)]
    shown = _unseen(state, [news for news in recent if is_after(news, session.cursor)])
    has_gap = False
    if cold:
        start = max(first_unseen - _FURTHEST_BACK, 0)
        seen = [news for news in state.news[start:first_unseen] if concerns(news)]
        seen += [news for news in recent if not is_after(news, session.cursor)]
        history = _history(state, seen)
        shown, has_gap = history + shown, start > 0 or len(history) < len(seen)
    return Digest(
        earlier=[text for news, text in shown if not is_after(news, since)],
        new=[text for news, text in shown if is_after(news, since)],
        has_gap=has_gap,
    )


def _concerns(state: State, address: str, news: News, *, cold: bool, since: int) -> bool:
    """A warm session remembers what it did itself."""
    match news:
        case Message():
            request = state.requests.get(news.id)
            shown_elsewhere = request is not None and request.owner == address
            if shown_elsewhere or (news.kind == "steer" and not news.owner):
                return False
            return reaches(news, address) or (cold and news.sender == address)
        case Result() if news.event.address == address:
            return cold or news.event.driver == "submit" or bool(news.event.set_aside)
        case Result():
            team = team_around(state.team, news.event.address)
            return news.event.state != "TODO" and is_within(address, team.address)
        case MessageRejected():
            return news.sender == address and news.seq > since
        case Artifact():
            return cold or news.sender != address
    return True


def _unseen(state: State, items: list[News]) -> list[tuple[News, str]]:
    room = {True: _UNSEEN_RESULTS, False: _UNSEEN_MESSAGES}
    shown = []
    for news in reversed(items):
        is_result = isinstance(news, Result)
        text = entry(state, news) if room[is_result] > 0 else pointer(state, news)
        room[is_result] -= len(text)
        shown.append((news, text))
    return shown[::-1]


def _history(state: State, items: list[News]) -> list[tuple[News, str]]:
    room = _HISTORY
    shown = []
    for news in reversed(items):
        text = entry(state, news)
        if len(text) > room // 2:
            text = min(text, pointer(state, news), key=len)
        room -= len(text)
        if room < 0:
            break
        shown.append((news, text))
    return shown[::-1]
