"""`scan --update`: the user's recorded change to a quest's task, gate, agents and rows."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from turning_git.commands.amend import FROM_FLAG, judged_amendment
from turning_git.commands.scan.definition import amendment, named_agents, rules_of
from turning_git.commands.scan.items import require_in_code
from turning_git.commands.scan.rejudge import halt_for, judge_answers_again
from turning_git.commands.scan.rows import is_correction, row_changes
from turning_git.commands.scan.screening import Found, add_items, add_verdicts, batches, screen
from turning_git.commands.start.agents import AgentChooser, require_runnable
from turning_git.commands.start.options import Options
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.event_loop import run_event_loop
from turning_git.coordinator.integration.reopened import take_out_edits
from turning_git.coordinator.recovery import open_context, record_hand_edits
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.trust import grant_trust
from turning_git.coordinator.verdict.finish import finish
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.coordinator.writer.lock import open_journal, take_lock
from turning_git.errors import Interrupted, OperationalError, TurningError
from turning_git.gates.parser.item_fields import require_values
from turning_git.gates.parser.quest_file import QuestFile
from turning_git.gates.scene import CannotRun
from turning_git.items.entries import MOST_ITEMS
from turning_git.record import events as e
from turning_git.record.definition import WORKER, Quest
from turning_git.record.item_formats import format_of
from turning_git.record.items import Item
from turning_git.record.rules import Rule
from turning_git.record.state import State
from turning_git.store.repository import RunRefs
from turning_git.system.sandbox.probe import require_sandbox
from turning_git.system.settings import load_settings
from turning_git.views.prompts.quest import task_for
from turning_git.views.quest.changes import Changes, Rejudged
from turning_git.views.text import counted, listed

_ANOTHER_NAME = "choose another --name"
_SCREENED = ("SKIPPED", "BLOCKED")


def update(
    refs: RunRefs,
    path: Path,
    file: QuestFile,
    items: Sequence[Item],
    options: Options,
    reporter: Reporter,
    *,
    rejudge: bool,
) -> Changes:
    with open_journal(take_lock(refs), reporter) as journal:
        state, changes = journal.state, Changes()
        _require_same_kind(require_quest(state, hint=_ANOTHER_NAME), file, path, refs, reporter)
        require_sandbox(state.definition)

        async def judge(context: RunContext) -> None:
            take_out_edits(context.main)
            if state.is_rejudge_due:
                changes.rejudged = await _rejudged(context)
            if not state.ending and state.turns_done == state.turns_total:
                await finish(context)

        with open_context(journal) as context:
            record_hand_edits(context.main)
            gate = _new_gate(context, gate_with(file, state))
            require_quest(state, hint=_ANOTHER_NAME)  # it may have been cancelled meanwhile
            # Outside the event loop, where nothing else can flush half of it.
            _Update(context.main, file, changes).stage(gate, items, options, rejudge=rejudge)
            grant_trust(journal)
            journal.flush()
            try:
                run_event_loop(context, judge)
            except Interrupted:
                hint = "the quest is amended; run the same command again to finish the judging"
                raise Interrupted("interrupted", hint=hint) from None
        _say_what_stands(state, changes, reporter)
    return changes


async def _rejudged(context: RunContext) -> Rejudged:
    try:
        return await judge_answers_again(context)
    except CannotRun as error:
        halt = halt_for(error)
        context.journal.record(halt)
        raise OperationalError(f"the quest is amended, but {halt.detail}", hint=halt.hint) from None


def require_quest(state: State, *, hint: str) -> Quest:
    quest = state.definition.quest
    if quest is None or state.status == "cancelled":
        what = "a team" if quest is None else "cancelled"
        raise TurningError(f"run {state.run!r} is {what}", hint=hint)
    return quest


def require_room(state: State, new: Sequence[Item]) -> None:
    if len(state.items) + len(new) > MOST_ITEMS:
        hint = "scan the rest under another --name"
        raise TurningError(f"a quest holds up to {MOST_ITEMS:,} items", hint=hint)


def gate_with(file: QuestFile, state: State) -> tuple[Rule, ...]:
    """The file's rules, and those that flags such as --check have added."""
    old, names = state.definition.rules, {rule.name for rule in file.rules}
    # Release 1 did not note which rules came from the file.
    rules = tuple(a if a in old else b for a, b in zip(file.rules, rules_of(file), strict=True))
    flags = (r for r in old if not r.from_file and r.when == "finish" and r.name not in names)
    return rules + tuple(rule for rule in flags if FROM_FLAG.fullmatch(rule.name))


def _new_gate(context: RunContext, rules: tuple[Rule, ...]) -> e.GateAmended | None:
    definition, gate = context.state.definition, None

    async def check_base(context: RunContext) -> None:
        nonlocal gate
        gate = await judged_amendment(replace(definition, rules=rules), context)

    if rules != definition.rules:
        run_event_loop(context, check_base)
    return gate


class _Update:
    def __init__(self, main: Workspace, file: QuestFile, changes: Changes) -> None:
        self._main, self._journal, self._state = main, main.journal, main.state
        self._file, self._changes = file, changes

    def stage(
        self, gate: e.GateAmended | None, items: Sequence[Item], options: Options, *, rejudge: bool
    ) -> None:
        state, file = self._state, self._file
        self._take_task_and_agents(options)
        if gate:
            self._take_gate(gate)
        # Files that the quest itself edits differ from the list as soon as it has landed.
        is_of_files = format_of(file.items, file.format) == "glob"
        rows = row_changes(state.items, items, has_ids=bool(file.id) or is_of_files)
        self._take_rows({} if is_of_files and file.edits else rows.changed)
        self._screen(answered_too=rejudge and not file.edits)
        # Some may have left the list, and so have not been held to the file yet.
        to_do = [item for turn, item in enumerate(state.items, 1) if turn not in state.outcomes]
        require_values(file.rules, to_do)
        for item in to_do:
            task_for(file.task, item)
        require_room(state, rows.new)
        require_in_code(file, rows.new, self._main)
        add_items(self._main, rows.new)
        if rejudge and not state.is_rejudge_due:
            self._journal.add(e.RejudgeRequested())
        self._changes.added = len(rows.new)
        if rows.gone:
            self._journal.reporter.warn(
                f"the quest keeps {counted(len(rows.gone), 'item')} that the list no longer has: "
                + listed(rows.gone, most=5)
            )

    def _take_task_and_agents(self, options: Options) -> None:
        old, file, changes, main = self._state.definition, self._file, self._changes, self._main
        assert old.quest
        checkout = self._journal.refs.repository.checkout
        chooser = AgentChooser(load_settings(checkout), checkout, None)
        named = named_agents(file, options, chooser)
        agents = {address: a for address, a in named.items() if a != old.agents.get(address)}
        require_runnable(
            agents.values(), main.worktree.path, main.runner.environment(main.worktree.path)
        )
        changes.task, changes.manual = file.task != old.quest.task, file.manual != old.quest.manual
        changes.agents = {
            "agent" if address == WORKER else "escalate_to": agent.title
            for address, agent in agents.items()
        }
        if changes.task or changes.manual or agents:
            self._journal.add(amendment(old, file.task, file.manual, agents, chooser))

    def _take_gate(self, gate: e.GateAmended) -> None:
        state, changes = self._state, self._changes
        old, new = ({r.name: r for r in rules} for rules in (state.definition.rules, gate.rules))
        changes.rules_added = [name for name in new if name not in old]
        changes.rules_changed = [name for name in new if old.get(name, new[name]) != new[name]]
        changes.rules_removed = [name for name in old if name not in new]
        self._journal.add(gate)
        # Their tries went on the old gate, and their feedback is about it.
        begun = [turn for turn, p in (state.progress | state.carried).items() if p.tries_used]
        if begun:
            self._journal.add(e.ItemsReopened(turns=tuple(sorted(begun))))

    def _take_rows(self, changed: dict[int, Item]) -> None:
        known, task = self._state.items, self._file.task
        corrected = [t for t, item in changed.items() if is_correction(known[t - 1], item, task)]
        turns = iter(changed)
        for batch in batches(list(changed.values())):
            self._journal.add(e.ItemsCorrected(items={next(turns): item for item in batch}))
        if corrected:
            self._journal.add(e.ItemsReopened(turns=tuple(corrected)))
        self._changes.corrected = [changed[turn].id for turn in corrected]

    def _screen(self, *, answered_too: bool) -> None:
        state, changes = self._state, self._changes
        standings = {turn: outcome.state for turn, outcome in state.outcomes.items()}
        has_edits = state.progress if state.settled[0] != state.code else ()
        items = {
            turn: item
            for turn, item in enumerate(state.items, 1)
            if turn not in has_edits
            and (answered_too or standings.get(turn, "TODO") in ("TODO", *_SCREENED))
        }
        screened = screen(self._main, items)
        news = {turn: v for turn, v in screened.items() if v.state != standings.get(turn)}
        admitted = [t for t in items if standings.get(t) in _SCREENED and t not in screened]
        add_verdicts(self._journal, news | dict.fromkeys(admitted, Found("TODO")))
        changes.screened = [items[turn].id for turn in news]
        changes.admitted = [items[turn].id for turn in admitted]


def _require_same_kind(
    quest: Quest, file: QuestFile, path: Path, refs: RunRefs, reporter: Reporter
) -> None:
    if file.edits != quest.edits:
        hint = "put it back, or scan under another --name"
        raise TurningError(f"{path}: `edits` cannot change once a quest has begun", hint=hint)
    wanted = file.export and (path.parent / file.export).resolve()
    if wanted != (quest.export and (refs.repository.checkout / quest.export).resolve()):
        reporter.warn("`export` stays as first scanned; `turning export` gives the results too")


def _say_what_stands(state: State, changes: Changes, reporter: Reporter) -> None:
    answered = sum(outcome.state not in _SCREENED for outcome in state.outcomes.values())
    stand = f"what was recorded for {counted(answered, 'item')} stands"
    is_new_gate = changes.rules_added or changes.rules_changed or changes.rules_removed
    if answered and is_new_gate and not changes.rejudged:
        reporter.warn(f"{stand}; add --rejudge to hold those answers to the new gate")
    if answered and (changes.task or changes.manual or changes.agents):
        reporter.note(f"{stand}; `turning retry --state STATE` has items answered again")
