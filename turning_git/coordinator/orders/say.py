"""`say`: a message from the user."""

import re

from turning_git.coordinator.messages.post import post
from turning_git.coordinator.secrets import redactor_for
from turning_git.coordinator.writer.journal import Journal
from turning_git.errors import TurningError
from turning_git.outbox.inbox import Say
from turning_git.outbox.message_files import LARGEST_MESSAGE
from turning_git.record import events as e
from turning_git.store.checkouts.info import find_worktree
from turning_git.views.text import listed


def post_for_user(journal: Journal, name: str, order: Say) -> str:
    state = journal.state
    if name not in state.receipts:
        if len(order.draft.body.encode()) > LARGEST_MESSAGE:
            hint = "send the text as a file, with --attach"
            raise TurningError(f"the message is larger than {LARGEST_MESSAGE >> 10} KiB", hint=hint)
        info = find_worktree(journal.refs)
        redactor = redactor_for(journal.refs, info.included if info else ())
        files = {redactor.text(n): redactor.data(data) for n, data in order.attachments.items()}
        draft, claim = redactor.within(order.draft), e.Claim(name, "turning say")
        post(journal, e.USER, state.current_turn, draft, files, claim)
    [message] = state.receipts[name]
    assert isinstance(message, e.Message)
    receipt = f"{message.kind} {message.id} {message.sender} → {listed(message.to, most=4)}"
    request = state.open_requests.get(message.reply_to or "")
    if message.kind == "answer" and request:
        return (
            f"{receipt}\n{request.message.id} stays open, since {request.owner} owns it; "
            f"take it over with --kind steer --reply-to {request.message.id} --owner user"
        )
    if message.kind == "answer" and not message.reply_to:
        return f"{receipt}\nit closes no request; for that, add --reply-to ID"
    if state.mode.has_items and message.kind not in ("steer", "answer"):
        return f"{receipt}\nin a quest, only --kind steer reaches the agent"
    return receipt


def id_in(receipt: str) -> str:
    """A receipt's start is format, since it may come from a worker of another release."""
    return str(re.findall(r"\bm[0-9]+\b", receipt)[0])
