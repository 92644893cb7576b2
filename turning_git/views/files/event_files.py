"""The files that each event writes beside the events."""

import msgspec

from turning_git.language.tree import team_around
from turning_git.record import events as e
from turning_git.record.board import is_on_board, team_of
from turning_git.record.format import layout
from turning_git.record.format.pages import Read
from turning_git.record.state import Fleet, State
from turning_git.views.entries import entry
from turning_git.views.files.final_page import final_page
from turning_git.views.files.state_page import state_page
from turning_git.views.subjects import title
from turning_git.views.text import plain

_MOST_MARKDOWN_BYTES = 16 << 10
_OLDER = b"[Older entries]("


def files_of(state: State, event: e.Event, read: Read) -> dict[str, bytes]:
    """`state` includes the event, and `read` sees the commit before it."""
    files: dict[str, bytes] = {}
    page = state_page(state).encode()
    if page != read(layout.STATE):
        files[layout.STATE] = page
    if state.fleet and (page := _fleet(state.fleet)) != read(layout.FLEET):
        files[layout.FLEET] = page
    match event:
        case e.RunStarted():
            files[layout.BOARD] = b"# Board\n"
        case e.Message():
            files |= _posted(state, event, read)
        case e.AttemptStarted() if not read(layout.role(event.address)):
            files[layout.role(event.address)] = _role(state, event.address).encode()
        case e.AttemptRecorded() if not event.failure and event.driver != "scan":
            files |= _judged(state, event, read)
        case e.Joined():
            team = team_around(state.team, event.group)
            files |= _thread(read, team.address, event.seq, entry(state, event))
        case e.SessionReconstructed():
            files[layout.session(event.address)] = _session(state, event.address)
        case e.Ending() | e.RunCancelled():
            files[layout.FINAL] = final_page(state).encode()
        case _ if _reopens(event, state) and read(layout.FINAL):
            files[layout.FINAL] = final_page(state).encode()
    return files


def _posted(state: State, event: e.Message, read: Read) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    if is_on_board(event):
        files |= _with_entry(read, layout.BOARD, "Board", event.seq, entry(state, event))
    if "team" in event.to:
        files |= _thread(read, team_of(event.sender), event.seq, entry(state, event))
    return files


def _reopens(event: e.Event, state: State) -> bool:
    if isinstance(event, e.Ruling):
        return state.ending is None
    of_items = isinstance(event, e.ItemsAdded | e.ItemsJudged | e.ItemsReopened)
    return of_items or isinstance(
        event, e.RunExtended | e.GateAmended | e.RunRevised | e.BranchMerged
    )


def _judged(state: State, event: e.AttemptRecorded, read: Read) -> dict[str, bytes]:
    path = layout.attempt_file(event, state.tries_of(event.turn), "result.md")
    files = {path: event.result.encode()}
    if state.mode.keeps_sessions:
        session = _session(state, event.address)
        if session != read(layout.session(event.address)):
            files[layout.session(event.address)] = session
        team, result = team_around(state.team, event.address), state.seen_by(event.address).news[-1]
        files |= _thread(read, team.address, event.seq, entry(state, result))
    return files


def _fleet(fleet: Fleet) -> bytes:
    """So that a clone can tell who has the run without reading every event."""
    summary = {"queued": fleet.queued, "worker": fleet.claim and fleet.claim.worker}
    return msgspec.json.encode(summary) + b"\n"


def _thread(read: Read, team: str, seq: int, text: str) -> dict[str, bytes]:
    return _with_entry(read, layout.thread(team), f"Thread of {team}", seq, text)


def _role(state: State, address: str) -> str:
    agent = state.definition.agents[address]
    facts = [f"- Agent: {agent.title}", f"- Access: {agent.access}"]
    facts += [f"- Focus: {agent.focus}"] if agent.focus else []
    role = state.definition.roles.get(agent.role or "", "")
    return (
        plain("\n\n".join(filter(None, [f"# {title(state, address)}", "\n".join(facts), role])))
        + "\n"
    )


def _session(state: State, address: str) -> bytes:
    session = state.session_of(address)
    summary = {
        "harness": state.definition.agents[address].harness,
        "session": session.id,
        "reconstructions": session.reconstructions,
    }
    return msgspec.json.encode(summary) + b"\n"


def _with_entry(read: Read, path: str, title: str, seq: int, entry: str) -> dict[str, bytes]:
    """The board and the threads are cut into pages, so that a commit's cost does not grow."""
    heading = f"# {title}\n".encode()
    page = read(path) or heading
    if len(page) < _MOST_MARKDOWN_BYTES:
        return {path: page + f"\n{entry}\n".encode()}
    folder, slash, name = path.rpartition("/")
    sealed = f"{name.removesuffix('.md')}/{layout.numbered(seq - 1)}.md"
    link = heading + b"\n" + _OLDER
    if page.startswith(link):  # it moves down, so its own link must climb
        page = link + b"../" * sealed.count("/") + page[len(link) :]
    return {f"{folder}{slash}{sealed}": page, path: link + f"{sealed})\n\n{entry}\n".encode()}
