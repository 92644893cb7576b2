"""`fork`: a new run that has lived the same life up to a turn."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing

from msgspec.structs import replace

from turning_git.commands.scan import add_items
from turning_git.commands.start.advice import agent_lines
from turning_git.commands.start.agents import AgentChooser
from turning_git.commands.start.create import create
from turning_git.commands.start.options import Options
from turning_git.commands.start.run_name import reserve_name
from turning_git.coordinator.recovery import open_context
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import RecordedRun
from turning_git.coordinator.trust import grant_trust
from turning_git.coordinator.writer.journal import Journal
from turning_git.coordinator.writer.lock import closing_log, open_journal, take_lock
from turning_git.errors import NothingToDo, TurningError
from turning_git.language.tree import is_within, leaves_of
from turning_git.record import events as e
from turning_git.record.definition import Definition
from turning_git.record.format.layout import artifact_tag, is_attachment
from turning_git.store.history import History
from turning_git.store.log import Log
from turning_git.store.objects.database import Objects
from turning_git.store.repository import RunRefs
from turning_git.store.trust import fingerprint, is_trusted
from turning_git.system.settings import load_settings


def fork(
    run: RecordedRun, turn: int, name: str | None, agents: Sequence[str], reporter: Reporter
) -> RunRefs:
    state = run.state
    if turn != 0 and turn not in state.outcomes:
        raise TurningError(
            f"run {run.name!r} has not finished turn {turn}",
            hint=f"give --at a turn from 0 (the base) to {state.turns_done}",
        )
    definition = _with_agents(run, agents)
    for line in agent_lines(definition):
        reporter.note(line)
    with reserve_name(run.refs.repository, name, f"{run.name[:70]}-fork") as refs:
        _replay(run, refs, definition, turn)
    with (
        open_journal(take_lock(refs, "fork"), reporter) as journal,
        open_context(journal) as context,
    ):
        context.main.intake.open_outboxes()
    return refs


def fork_failed(
    run: RecordedRun, name: str | None, agents: Sequence[str], reporter: Reporter
) -> RunRefs:
    """A new quest on the items that did not pass, from the code that those which did have made."""
    state, repository = run.state, run.refs.repository
    if not state.mode.has_items:
        raise TurningError(f"run {run.name!r} is a team, and has no items", hint="use --at TURN")
    passed = {turn for turn, o in state.outcomes.items() if o.state in ("PASS", "SKIPPED")}
    items = [item for turn, item in enumerate(state.items, 1) if turn not in passed]
    if not items:
        raise NothingToDo(f"every item of {run.name!r} passed", hint="see `turning export`")
    options = Options(name=name, base=state.settled[1])
    definition, settings = _with_agents(run, agents), load_settings(repository.checkout)
    stem = f"{run.name[:70]}-failed"
    return create(
        repository,
        definition,
        options,
        settings,
        reporter,
        lambda main: add_items(main, items),
        stem,
    )


def _replay(run: RecordedRun, refs: RunRefs, definition: Definition, turn: int) -> None:
    origin = f"{run.name} after turn {turn}"
    started = replace(
        run.state.started,
        format=e.FORMAT,
        run=refs.run,
        id=str(uuid.uuid4()),
        definition=replace(definition, rules=run.state.started.definition.rules),
        forked_from=origin,
    )
    with closing(Objects(refs.repository)) as objects:
        quiet = Reporter()
        with closing_log(Log(refs, objects, started.base, exists=False, warn=quiet.warn)) as log:
            commits = History(objects, run.tip).commits(started.base)
            journal = Journal.begin(refs, log, started, quiet, _attachments(objects, commits, 1))
            for event in _events_up_to(run, turn):
                attachments = _attachments(objects, commits, event.seq)
                journal.add(_renamed(event, refs.run), attachments)
            for address in list(journal.state.sessions) if run.state.mode.keeps_sessions else []:
                journal.add(e.SessionReconstructed(address=address, reason=f"forked from {origin}"))
            grant_trust(journal)
            journal.flush()


def _attachments(objects: Objects, commits: list[str], seq: int) -> dict[str, bytes]:
    after = History(objects, commits[seq - 1])
    after.code()
    changes = after.files(since=History(objects, commits[seq - 2]) if seq > 1 else None)
    return {path: objects.read(new.oid) for path, _, new in changes if new and is_attachment(path)}


def _events_up_to(run: RecordedRun, turn: int) -> Iterator[e.Event]:
    """After the first event, up to the turn's last attempt and the handoffs made with it."""
    reached = turn == 0
    for event in run.events():
        if reached and event.seq > 1 and not _is_follow_up(event):
            return
        if event.seq > 1:
            yield event
        if isinstance(event, e.AttemptRecorded) and event.state != "TODO":
            reached |= event.turn == turn


def _is_follow_up(event: e.Event) -> bool:
    is_handoff = isinstance(event, e.Message) and not event.claim
    is_ledger = (
        isinstance(event, e.Artifact) and event.name.startswith("ledger") and not event.claim
    )
    return (
        is_handoff
        or is_ledger
        or isinstance(event, e.ItemsAdded)
        or getattr(event, "driver", None) == "scan"
    )


def _renamed(event: e.Event, run: str) -> e.Event:
    def tag(version: e.Artifact | e.Attached) -> str:
        return artifact_tag(run, version.tag.split("/")[-2], version.version)

    if isinstance(event, e.Artifact):
        return replace(event, tag=tag(event))
    if isinstance(event, e.FleetEvent):
        return replace(event, inherited=True)
    if isinstance(event, e.Message):
        return replace(event, artifacts=tuple(replace(a, tag=tag(a)) for a in event.artifacts))
    return event


def _with_agents(run: RecordedRun, choices: Sequence[str]) -> Definition:
    """Each choice is an agent's name, for every leaf, or WHO=NAME. Roles stay as they were."""
    state, checkout = run.state, run.refs.repository.checkout
    with run.history() as history:
        if not is_trusted(run.refs, fingerprint(next(history.pages()), state)):
            hint = f"read what `turning resume {run.name}` shows, and trust it first"
            raise TurningError("this run was started in another repository", hint=hint)
    agents = dict(state.definition.agents)
    for choice in choices:
        who, _, name = choice.rpartition("=")
        scope = state.names.resolve(who) if who else "root"
        chosen = [leaf.address for leaf in leaves_of(state.team) if is_within(leaf.address, scope)]
        if not chosen:
            raise TurningError(f"{who!r} is not an agent", hint="give an address or a label")
        new = AgentChooser(load_settings(checkout), checkout, None).agent(name)
        for address in chosen:
            old = agents[address]
            access = "read" if old.access == "read" else new.access
            agents[address] = replace(new, role=old.role, focus=old.focus, access=access)
    return replace(state.definition, agents=agents).without_export()
