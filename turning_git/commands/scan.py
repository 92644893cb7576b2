"""`scan`: creating a quest from its file, or adding the items that are new."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace as with_fields
from pathlib import Path

from msgspec.structs import replace

from turning_git.commands.scan_items import beside, items_of
from turning_git.commands.start.agents import AgentChooser
from turning_git.commands.start.create import create
from turning_git.commands.start.definition import frozen
from turning_git.commands.start.options import Options
from turning_git.commands.start.run_name import slug
from turning_git.coordinator.recovery import open_context, record_hand_edits
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.coordinator.writer.lock import open_journal, take_lock
from turning_git.errors import TurningError
from turning_git.gates.comparison.compare import RuleRun, compare
from turning_git.gates.parser.gate_file import rules_from_flags
from turning_git.gates.parser.item_fields import refuse_fields_in_flags, require_values
from turning_git.gates.parser.quest_file import QuestFile, parse_quest
from turning_git.gates.scene import CannotRun
from turning_git.items.entries import MOST_ITEMS
from turning_git.modes.quest import QuestMode
from turning_git.record.definition import ESCALATION, WORKER, Definition, Quest
from turning_git.record.events import AttemptRecorded, ItemsAdded
from turning_git.record.format.shard_names import shard_count
from turning_git.record.items import Item
from turning_git.record.rules import Judgement
from turning_git.record.verdict import decide
from turning_git.store.remote.shared_runs import find_remote
from turning_git.store.repository import Repository, RunRefs, is_run_name
from turning_git.system.files import read_text
from turning_git.system.settings import Settings, load_settings
from turning_git.views.prompts.quest import QUEST_TEMPLATE, task_for
from turning_git.views.text import counted, headline

_ITEMS_PER_EVENT = 1000
_CHARACTERS_PER_EVENT = 1 << 20


def scan(path: Path, options: Options, reporter: Reporter) -> tuple[RunRefs, int]:
    """Returns the quest, and how many items were added to it."""
    repository = Repository.discover(Path.cwd())
    file, name, items = read_quest(path, options, repository, reporter)
    if shard_count(name, repository.run_tips()):
        hint = "add --temporal and --remote, or choose another --name"
        raise TurningError(f"the quest {name!r} is sharded across a fleet", hint=hint)
    refs = RunRefs(repository, name)
    return refs, scan_items(refs, path, file, items, options, reporter)


def read_quest(
    path: Path, options: Options, repository: Repository, reporter: Reporter
) -> tuple[QuestFile, str, Sequence[Item]]:
    """The file, the name of its run, and its items."""
    checkout = repository.checkout
    file = parse_quest(
        read_text(path), str(path), read=lambda n: read_text(beside(path, n, checkout))
    )
    name = options.name or (path.stem if is_run_name(path.stem) else slug(path.stem))
    refuse_fields_in_flags([*options.checks, *options.protect])
    items = items_of(file, path, repository, options, reporter)
    require_values(file.rules, items)
    return file, name, items


def scan_items(
    refs: RunRefs,
    path: Path,
    file: QuestFile,
    items: Sequence[Item],
    options: Options,
    reporter: Reporter,
) -> int:
    repository, settings = refs.repository, load_settings(refs.repository.checkout)
    if refs.run in repository.run_tips():
        find_remote(refs)
        if options != Options(name=options.name):
            reporter.warn("only the first scan takes flags other than --name")
        return _scan_again(refs, file, items, reporter)
    definition = _define(file, path, options, settings, repository.checkout)
    _require_renderable(file.task, items)
    options = with_fields(options, name=refs.run)
    create(repository, definition, options, settings, reporter, lambda main: add_items(main, items))
    return len(items)


def add_items(main: Workspace, items: Sequence[Item]) -> None:
    """Stage the items, and the verdicts of the rules that need no model. One flush takes all."""
    journal, state = main.journal, main.state
    first = state.turns_total + 1
    screened = _screen(main, items)
    for batch in _batches(items):
        journal.add(ItemsAdded(items=batch))
    for offset, judgement in screened.items():
        assert judgement.verdict in ("SKIPPED", "BLOCKED")
        verdict = AttemptRecorded(
            turn=first + offset,
            attempt=1,
            address=WORKER,
            item=items[offset].id,
            driver="scan",
            verdict=judgement.verdict,
            state=judgement.verdict,
            facts=judgement.facts,
            saw=state.seq,
        )
        journal.add(verdict)


def _scan_again(refs: RunRefs, file: QuestFile, items: Sequence[Item], reporter: Reporter) -> int:
    with open_journal(take_lock(refs, "scan"), reporter) as journal:
        state = journal.state
        quest = state.mode.quest if isinstance(state.mode, QuestMode) else None
        if quest is None or state.status == "cancelled":
            what = "a team" if quest is None else "cancelled"
            raise TurningError(f"run {refs.run!r} is {what}", hint="choose another --name")
        same_gate = file.rules == state.definition.rules[: len(file.rules)]
        if not (same_gate and (file.task, file.manual) == (quest.task, quest.manual)):
            reporter.warn(
                "the quest keeps the task and gate that it began with; --name starts anew"
            )
        known = {item.id: item for item in state.items}
        if changed := sum(known.get(item.id, item) != item for item in items):
            reporter.warn(
                f"{counted(changed, 'item')} changed since the last scan; the first version stands"
            )
        new = [item for item in items if item.id not in known]
        if len(known) + len(new) > MOST_ITEMS:
            hint = "scan the rest under another --name"
            raise TurningError(f"a quest holds up to {MOST_ITEMS:,} items", hint=hint)
        _require_renderable(quest.task, new)
        if new:
            with open_context(journal) as context:
                record_hand_edits(context.main)
                add_items(context.main, new)
                journal.flush()
    return len(new)


def _define(
    file: QuestFile, path: Path, options: Options, settings: Settings, checkout: Path
) -> Definition:
    chooser = AgentChooser(settings, checkout, None)
    names = {WORKER: options.agent or file.agent, ESCALATION: file.escalate_to}
    agents = {address: chooser.agent(name) for address, name in names.items() if name}
    if WORKER not in agents:
        agents = {WORKER: replace(chooser.agent("builder"), role=None), **agents}
    for address, agent in agents.items():
        if file.edits and not (agent.has_tools and agent.access != "read"):
            hint = "name an agent that may, such as claude, or remove `edits`"
            raise TurningError(f"{path}: {agent.title} cannot edit files", hint=hint)
        agents[address] = agent if file.edits else replace(agent, access="read")
    goal = headline(re.sub(r"\{\{-?\s*(?:item\.)?(.*?)\s*-?\}\}", r"<\1>", file.task), 200)
    members = ["worker", "escalation"][: len(agents)]
    flags = rules_from_flags(options.checks, options.protect, [rule.name for rule in file.rules])
    return replace(
        frozen(options, settings, checkout, QUEST_TEMPLATE),
        expression=f"t({json.dumps(goal)}, {', '.join(members)})",
        goal=goal,
        agents=agents,
        roles=chooser.roles_of(agents),
        rules=file.rules + flags,
        quest=Quest(file.task, file.manual, file.edits, _export_path(file, path, checkout)),
    )


def _export_path(file: QuestFile, quest_path: Path, checkout: Path) -> str | None:
    if file.export is None:
        return None
    path = (quest_path.parent / file.export).resolve()
    if path.is_dir() or (path.exists() and path.stat().st_size):
        raise TurningError(
            f"{quest_path}: the export would overwrite {path}",
            hint="move that away, or change `export`",
        )
    return os.path.relpath(path, checkout)


def _require_renderable(task: str, items: Sequence[Item]) -> None:
    """Otherwise an item that the task cannot be filled in for would stop the quest for good."""
    for item in items:
        task_for(task, item)


def _screen(main: Workspace, items: Sequence[Item]) -> dict[int, Judgement]:
    state, found = main.state, {}
    rules = [rule for rule in state.definition.rules if rule.screens_items]
    if not rules:
        return {}
    try:
        with main.worktree.judging(state.seq, state.code, state.code, state.code):
            for offset, item in enumerate(items):
                results = main.runner.check(rules, main.worktree.path, (), item=item)
                if any(result.check.fired for result in results):
                    pairs = zip(rules, results, strict=True)
                    checks = [compare(rule, None, [RuleRun(result)]) for rule, result in pairs]
                    found[offset] = decide(state.definition.rules, checks)
    except CannotRun as error:
        raise TurningError(str(error), hint=error.hint) from None
    return found


def _batches(items: Sequence[Item]) -> Iterator[tuple[Item, ...]]:
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(str(item.fields))
        if len(batch) >= _ITEMS_PER_EVENT or size >= _CHARACTERS_PER_EVENT:
            yield tuple(batch)
            batch, size = [], 0
    if batch:
        yield tuple(batch)
