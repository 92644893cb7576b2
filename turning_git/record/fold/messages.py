"""The effects of messages and artifacts."""

from turning_git.record import events as e
from turning_git.record.fold.shared import informed_by, take_effect
from turning_git.record.format.artifacts import spelling
from turning_git.record.state import OpenRequest, State

_MOST_UNHEARD = 100


@take_effect.register
def _message(event: e.Message, state: State) -> None:
    _post(event, state)
    state.messages[event.id] = event
    state.message_number = int(event.id[1:]) + state.message_stride
    if event.closes and event.reply_to not in state.open_requests:
        raise KeyError(event.reply_to)
    reassigns = event.kind == "steer" and event.owner and event.reply_to in state.open_requests
    if event.kind == "steer" and not reassigns:
        state.steers.append(event)
    for informed in informed_by(event, state):
        if not reassigns:
            _hear(event, informed)
        elif event.owner and event.reply_to in informed.requests:
            informed.requests[event.reply_to].owner = event.owner


def _hear(event: e.Message, state: State) -> None:
    if state.unheard:
        state.unheard = [r for r in state.unheard if not _mends(event, r)]
    if event.closes and event.reply_to and (request := state.requests.pop(event.reply_to, None)):
        is_only_words = not request.code_changed and event.sender not in (
            e.USER,
            request.message.sender,
        )
        if request.message.kind == "blocker" and is_only_words and state.definition.critics_decide:
            state.dismissed[event.reply_to] = event
    if event.needs_reply and event.owner:
        state.requests[event.id] = OpenRequest(event, event.owner)
    if event.kind == "decision":
        state.decisions.append(event)


@take_effect.register
def _artifact(event: e.Artifact, state: State) -> None:
    _post(event, state)
    state.artifacts.setdefault(event.name, []).append(event)
    state.artifact_spellings.add(spelling(event.name))


def _mends(message: e.Message, rejected: e.MessageRejected) -> bool:
    same_file = message.claim is not None and message.claim.file == rejected.claim.file
    is_like_it = same_file or (message.kind == "blocker" and "blocker" in rejected.original.lower())
    return message.sender == rejected.sender and is_like_it


@take_effect.register
def _rejected(event: e.MessageRejected, state: State) -> None:
    _post(event, state)
    state.unheard = [*state.unheard[-_MOST_UNHEARD:], event]


def _post(event: e.Message | e.MessageRejected | e.Artifact, state: State) -> None:
    for informed in informed_by(event, state):
        informed.news.append(event)
    if event.claim:
        state.last_news_turn = state.turns_done + 1
        receipt = state.receipts.setdefault(event.claim.name, [])
        receipt.append(event)
        if event.claim.digest:
            state.receipts[event.claim.digest] = receipt
