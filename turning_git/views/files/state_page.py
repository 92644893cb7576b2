"""state.md: the run at a glance. It is rewritten whole, so every list on it is bounded."""

from collections.abc import Iterable
from itertools import islice

from turning_git.record.events import Message
from turning_git.record.state import OpenRequest, State
from turning_git.views.labels import STATUS_WORDS
from turning_git.views.subjects import title, upcoming
from turning_git.views.text import excerpt, headline, one_line, quoted

_MOST_ROWS = 20


def state_page(state: State) -> str:
    all_open = state.open_requests
    requests = list(islice(all_open.values(), _MOST_ROWS))
    blockers = [request for request in requests if request.message.kind == "blocker"]
    others = [request for request in requests if request.message.kind != "blocker"]
    unlisted = len(all_open) - len(requests)
    artifacts = (versions[-1] for versions in islice(state.artifacts.values(), _MOST_ROWS))
    sections = [
        f"# {state.run}",
        f"## Goal\n\n{quoted(excerpt(state.definition.goal, 2000))}",
        _section("Progress", _progress(state)),
        _section("Decisions", map(_line, state.decisions[-_MOST_ROWS:])),
        _section("Standing instructions", map(_line, state.steers[-_MOST_ROWS:])),
        _section("Blockers", map(_owned, blockers)),
        _section("Open requests", [*map(_owned, others), *[f"{unlisted} more"] * bool(unlisted)]),
        _section("Artifacts", (f"{one_line(a.name)} v{a.version}, {a.sender}" for a in artifacts)),
    ]
    return "\n\n".join(sections) + "\n"


def _progress(state: State) -> list[str]:
    lines = [
        f"Status: {STATUS_WORDS[state.status]}",
        f"Turns done: {state.turns_done} of {state.turns_total}",
    ]
    if who := upcoming(state):
        lines.append(f"{'Acting' if state.acting else 'Next'}: {title(state, who)}")
    return [*lines, f"So far: {state.mode.result(state, state.acceptance.checks) or 'nothing'}"]


def _line(message: Message) -> str:
    return f"{message.id} from {message.sender}: {headline(message.body, 160)}"


def _owned(request: OpenRequest) -> str:
    due = f", due {request.message.due}" if request.message.due else ""
    return f"{request.owner} owns {_line(request.message)}{due}"


def _section(heading: str, rows: Iterable[str]) -> str:
    return f"## {heading}\n\n" + ("\n".join(f"- {row}" for row in rows) or "None.")
