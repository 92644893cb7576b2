"""`fork`: a new run that has lived the same life up to a turn."""

import uuid
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import closing

from msgspec.structs import replace

from turning_git.commands.scan.screening import add_items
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
from turning_git.modes.registry import mode_of
from turning_git.record import events as e
from turning_git.record import fold
from turning_git.record.definition import Definition
from turning_git.record.format.layout import artifact_tag, is_attachment, is_named_by_seq, numbered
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
    last = state.turns_done if state.mode.has_items else state.next_turn - 1
    is_done = turn in state.outcomes and (state.mode.has_items or turn <= last)
    if turn != 0 and not is_done:
        raise TurningError(
            f"run {run.name!r} has not finished turn {turn}",
            hint=f"give --at a turn from 0 (the base) to {last}",
        )
    definition = _with_agents(run, agents)
    for line in agent_lines(definition):
        reporter.note(line)
    with reserve_name(run.refs.repository, name, f"{run.name[:70]}-fork") as refs:
        _replay(run, refs, definition, turn)
    with (
        open_journal(take_lock(refs), reporter) as journal,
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
    first = run.state.started.definition.without_export()
    started = replace(
        run.state.started,
        format=e.FORMAT,
        run=refs.run,
        id=str(uuid.uuid4()),
        definition=replace(definition, rules=first.rules, quest=first.quest),
        forked_from=origin,
    )
    with closing(Objects(refs.repository)) as objects:
        quiet = Reporter()
        with closing_log(Log(refs, objects, started.base, exists=False, warn=quiet.warn)) as log:
            commits = History(objects, run.tip).commits(started.base)
            journal = Journal.begin(refs, log, started, quiet, _attachments(objects, commits, 1))
            numbers = [1]
            for event in _without_later_turns(run, turn):
                attachments = _attachments(objects, commits, event.seq)
                numbers.append(event.seq)
                renamed = _renamed(_with_agents_of(definition, event), refs.run)
                journal.add(*_renumbered(renamed, attachments, numbers))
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
    reached, due = turn == 0, {turn} if run.state.mode.has_items else {*range(1, turn + 1)}
    for event in run.events():
        if reached and event.seq > 1 and not _is_follow_up(event):
            return
        if event.seq > 1:
            yield event
        if isinstance(event, e.AttemptRecorded) and event.state != "TODO":
            due.discard(event.turn)
            reached = not due
        elif isinstance(event, e.ItemsJudged):
            reached |= turn in event.by_turn
        elif isinstance(event, e.Ruling):
            reached |= event.turn == turn


def _without_later_turns(run: RecordedRun, turn: int) -> Iterator[e.Event]:
    """In a group, some may have come first in the record."""
    state, ahead, unsent = fold.begin(run.state.started, mode_of), set[str](), set[str]()
    for event in _events_up_to(run, turn):
        member = state.seen_by(event.concerns).member
        fold.apply(state, event)
        when = getattr(event, "resolving_turn", None) or getattr(event, "turn", 0)
        is_in_group = member is not None or isinstance(event, e.Joined)
        follows = any(is_within(member or "", each) for each in ahead)
        if (is_in_group and when > turn) or follows or getattr(event, "reply_to", None) in unsent:
            ahead |= {member} if member else set()
            unsent |= {event.id} if isinstance(event, e.Message) else set()
        else:
            yield event


def _renumbered(
    event: e.Event, attachments: dict[str, bytes], numbers: list[int]
) -> tuple[e.Event, dict[str, bytes]]:
    """`numbers` has the old `seq` of each event that is kept, up to this one."""
    if isinstance(event, e.AttemptRecorded):
        event = replace(event, saw=bisect_right(numbers, event.saw))
    old, new = numbered(event.seq), numbered(len(numbers))
    return event, {
        path.replace(old, new) if is_named_by_seq(path) else path: data
        for path, data in attachments.items()
    }


def _is_follow_up(event: e.Event) -> bool:
    is_handoff = isinstance(event, e.Message) and not event.claim
    is_ledger = isinstance(event, e.Artifact) and "ledger" in event.name and not event.claim
    return (
        is_handoff
        or isinstance(event, e.Joined)
        or is_ledger
        or isinstance(event, e.ItemsAdded | e.ItemsJudged)
        or getattr(event, "driver", None) == "scan"
    )


def _with_agents_of(definition: Definition, event: e.Event) -> e.Event:
    """A replayed amendment must not undo the choice of the fork's agents."""
    if not isinstance(event, e.QuestAmended):
        return event
    agents, roles = definition.agents, definition.roles
    return replace(event, expression=definition.expression, agents=agents, roles=roles)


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
