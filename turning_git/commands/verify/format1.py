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
_ANY_EVENT = re.compile(r"state\.md|fleet\.json|events\.jsonl|events/.*")
_REWRITTEN = re.compile(r"(.*/)?(final\.md|board\.md|thread\.md|session\.json)")


def format1_problems(
    state: State, event: e.Event, message: str, changes: Mapping[str, Difference], after: History
) -> Iterator[str]:
    said, is_cut_in_message = _said(event)
    quoted = quotation(said, sys.maxsize) if said.strip() else ""
    if quoted and (quotation(said) if is_cut_in_message else quoted) not in message:
        yield "its message does not match its event"
    for path, old, new in changes.values():
        if not (new and _may_write(event, path, is_new=not old)):
            yield f"{path} was changed, and the event does not call for that"
        elif path == layout.BOARD or path.endswith("/thread.md"):
            earlier, page = after.objects.read(old.oid) if old else b"", after.objects.read(new.oid)
            is_sealed = any(change.path.startswith(f"{path[:-3]}/") for change in changes.values())
            added = page.removeprefix(earlier).decode(errors="replace")
            if not (is_sealed or page.startswith(earlier)) or not _is_entry(event, added, quoted):
                yield f"{path} is not what the events give"
    if f"\n- Status: {state.status}\n".encode() not in (after.read(layout.STATE) or b""):
        yield f"{layout.STATE} is not what the events give"
    heading = f"# {state.run}: {state.status}\n".encode()
    if layout.FINAL in changes and not (after.read(layout.FINAL) or b"").startswith(heading):
        yield f"{layout.FINAL} is not what the events give"


def _said(event: e.Event) -> tuple[str, bool]:
    if isinstance(event, e.AttemptRecorded):
        return event.failure.detail if event.failure else event.result, True
    if isinstance(event, e.RunStarted):
        return event.definition.goal, True
    return event.body if isinstance(event, e.Message) else "", False


def _may_write(event: e.Event, path: str, *, is_new: bool) -> bool:
    if _ANY_EVENT.fullmatch(path):
        return True
    if path.startswith("artifacts/"):
        return isinstance(event, e.Artifact) and path == layout.artifact(event.tag)
    writers = next((kinds for name, kinds in _WRITERS.items() if re.fullmatch(name, path)), "")
    return event.type in writers.split() and (is_new or bool(_REWRITTEN.fullmatch(path)))


def _is_entry(event: e.Event, added: str, quoted: str) -> bool:
    """A long result is cut in its thread, so only its start is looked for."""
    if isinstance(event, e.RunStarted):
        return added == "# Board\n"
    last = added.removesuffix("\n").rpartition("\n")[2]
    wanted = quoted if isinstance(event, e.Message) else quoted[:15_000]
    return wanted in added and last.startswith((">", "Artifact: ", "### "))
