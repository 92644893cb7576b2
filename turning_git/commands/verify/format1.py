"""What can be known of a commit by release 1, which has no checksums.

Its views cannot be rendered again, since their wording has moved on. But an event writes only
certain files, pages only grow, and whatever somebody said is quoted.
"""

import re
import sys
from collections.abc import Iterator, Mapping

from turning_git.record import events as e
from turning_git.record.format import layout
from turning_git.record.format.format1 import quotation
from turning_git.record.state import State
from turning_git.store.history import History
from turning_git.store.objects.trees import Difference

_VERDICTS = "run_completed run_failed review_requested run_cancelled run_extended items_added"
# The types of event that may write each file. Any may write state.md, fleet.json and the events.
_WRITERS = {
    r"final\.md": _VERDICTS,
    r"board(/.*)?\.md": "run_started message",
    r"teams/.*": "message attempt_recorded",
    r"agents/.*/role\.md": "attempt_started",
    r"agents/.*/session\.json": "attempt_recorded session_reconstructed",
    r"agents/.*/turns/.*": "attempt_recorded",
    r"agents/.*\.patch": "attempt_recorded attempt_interrupted user_edit",
    r"rejected/.*": "message_rejected",
}
_RESULT_KEPT = 16_000
_ANY_EVENT = re.compile(r"state\.md|fleet\.json|events\.jsonl|events/.*")
_REWRITTEN = re.compile(r"(.*/)?(final\.md|board\.md|thread\.md|session\.json)")


def format1_problems(
    state: State, event: e.Event, message: str, changes: Mapping[str, Difference], after: History
) -> Iterator[str]:
    if not _is_told_by(message, event):
        yield "its message does not match its event"
    for path, old, new in changes.values():
        if not (new and _may_write(event, path, is_new=not old)):
            yield f"{path} was changed, and the event does not call for that"
        elif layout.is_entry_page(path):
            earlier, page = after.objects.read(old.oid) if old else b"", after.objects.read(new.oid)
            is_sealed = any(change.path.startswith(f"{path[:-3]}/") for change in changes.values())
            added = page.removeprefix(earlier).decode(errors="replace")
            if not (is_sealed or page.startswith(earlier)) or not _is_entry(event, added):
                yield f"{path} is not what the events give"
    if f"\n- Status: {state.status}\n".encode() not in (after.read(layout.STATE) or b""):
        yield f"{layout.STATE} is not what the events give"
    heading = f"# {state.run}: {state.status}\n".encode()
    if layout.FINAL in changes and not (after.read(layout.FINAL) or b"").startswith(heading):
        yield f"{layout.FINAL} is not what the events give"


def _is_told_by(message: str, event: e.Event) -> bool:
    subject, body, *_ = *message.split("\n\n"), ""
    quoted = body if body.startswith(">") else ""
    match event:
        case e.Message():
            return subject.startswith(_route(event)) and quoted == _whole(event.body)
        case e.AttemptRecorded():
            said = event.failure.detail if event.failure else event.result
        case e.RunStarted():
            said = event.definition.goal
        case _:
            return True
    return quoted == (quotation(said) if said.strip() else "")


def _may_write(event: e.Event, path: str, *, is_new: bool) -> bool:
    if _ANY_EVENT.fullmatch(path):
        return True
    if path.startswith("artifacts/"):
        return isinstance(event, e.Artifact) and path == layout.artifact(event.tag)
    writers = next((kinds for name, kinds in _WRITERS.items() if re.fullmatch(name, path)), "")
    return event.type in writers.split() and (is_new or bool(_REWRITTEN.fullmatch(path)))


def _is_entry(event: e.Event, added: str) -> bool:
    last = added.removesuffix("\n").rpartition("\n")[2]
    if not last.startswith((">", "Artifact: ", "### ")):
        return isinstance(event, e.RunStarted) and added == "# Board\n"
    if isinstance(event, e.AttemptRecorded):
        # A thread has only the start of a long result, and says how much more there is.
        return _whole(event.result[:_RESULT_KEPT].rstrip()) in added
    return (
        isinstance(event, e.Message)
        and f"\n### {_route(event)}" in added
        and (not event.body.strip() or f"\n{_whole(event.body)}\n" in added)
    )


def _route(message: e.Message) -> str:
    return f"{message.kind} {message.id} {message.sender} → "


def _whole(text: str) -> str:
    return quotation(text, sys.maxsize) if text else ""
