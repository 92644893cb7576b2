"""`retry`: fresh tries for some of a quest's items, in the same run."""

from collections.abc import Sequence

from turning_git.commands.export import states_named
from turning_git.commands.scan.definition import amendment, for_quest
from turning_git.commands.scan.update import require_quest
from turning_git.commands.start.agents import AgentChooser, require_runnable
from turning_git.coordinator.integration.reopened import take_out_edits
from turning_git.coordinator.orders.delivery import require_user
from turning_git.coordinator.recovery import open_context, record_hand_edits
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.trust import grant_trust
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.coordinator.writer.lock import open_journal, take_lock
from turning_git.errors import NothingToDo, TurningError, nearest
from turning_git.record.definition import ESCALATION, WORKER, Quest
from turning_git.record.events import STANDINGS, ItemsReopened, Standing
from turning_git.record.state import State
from turning_git.store.repository import RunRefs
from turning_git.system.settings import load_settings
from turning_git.views.labels import standing_phrase, state_name
from turning_git.views.prompts.quest import task_for


def retry(
    refs: RunRefs, states: Sequence[str], ids: Sequence[str], agent: str | None, reporter: Reporter
) -> list[str]:
    """Returns the ids of the items that are open again. It calls no model."""
    require_user("retry")
    if not (states or ids):
        hint = "add --item ID, or --state DONE for all the items that gave up"
        raise TurningError("no items were chosen", hint=hint)
    with open_journal(take_lock(refs), reporter) as journal:
        state = journal.state
        quest = require_quest(state, hint="only a quest has items; see `turning runs`")
        turns = _chosen(state, sorted(states_named(states)), ids)
        for turn in turns:  # the task may have changed since they were answered
            task_for(quest.task, state.items[turn - 1])
        with open_context(journal) as context:
            record_hand_edits(context.main)
            address = _address_of(agent, quest, context.main) if agent else None
            journal.add(ItemsReopened(turns=tuple(turns), agent=address))
            grant_trust(journal)
            journal.flush()
            take_out_edits(context.main)
    return [state.items[turn - 1].id for turn in turns]


def _chosen(state: State, states: Sequence[str], ids: Sequence[str]) -> list[int]:
    turns = {item.id: turn for turn, item in enumerate(state.items, 1)}
    for id_ in (id_ for id_ in ids if id_ not in turns):
        hint = f"{nearest(id_, list(turns)[:5000])}`turning export` lists the items"
        raise TurningError(f"item {id_[:200]!r} is not in this run", hint=hint)
    chosen, wanted = [], set(ids)
    for id_, turn in turns.items():
        standing: Standing = state.outcomes[turn].state if turn in state.outcomes else "TODO"
        if standing not in states and id_ not in wanted:
            continue
        if standing in ("SKIPPED", "BLOCKED"):
            hint = "correct its row or that rule, then run `turning scan --update`"
            rule = state.outcomes[turn].facts[0].rule
            cause = f"item {id_!r} {standing_phrase(standing)} by the rule {rule!r}"
            raise TurningError(cause, hint=hint)
        chosen.append(turn)
    if not chosen:
        named = " or ".join(state_name(each) for each in STANDINGS if each in states)
        raise NothingToDo(f"no item is in the state {named}", hint="see `turning status`")
    return chosen


def _address_of(name: str, quest: Quest, main: Workspace) -> str:
    """An agent that is new to the quest joins it, by an amendment."""
    definition, checkout = main.state.definition, main.journal.refs.repository.checkout
    chooser = AgentChooser(load_settings(checkout), checkout, None)
    agent = for_quest(chooser.agent(name), edits=quest.edits)
    # The first two addresses follow the quest's file, whatever it comes to name.
    fixed = {WORKER: definition.agents[WORKER], ESCALATION: definition.agents[WORKER]}
    for address, known in definition.agents.items():
        if known == agent and address not in fixed:
            return address
    require_runnable([agent], main.worktree.path, main.runner.environment(main.worktree.path))
    vacant = {address: each for address, each in fixed.items() if address not in definition.agents}
    address = f"root/{len(definition.agents) + len(vacant) + 1:02}"
    main.journal.add(
        amendment(definition, quest.task, quest.manual, vacant | {address: agent}, chooser)
    )
    return address
