"""The effects of what the user changes or decides in a run."""

from msgspec.structs import replace

from turning_git.language.parser import parse_with_goal
from turning_git.language.tree import with_rounds
from turning_git.record import events as e
from turning_git.record.fold.shared import note_judgement, passing_on_base, take_effect
from turning_git.record.groups import open_members
from turning_git.record.names import Names
from turning_git.record.state import (
    Revision,
    State,
)


@take_effect.register
def _limits_changed(event: e.LimitsChanged, state: State) -> None:
    state.budget = event.budget


@take_effect.register
def _quest_amended(event: e.QuestAmended, state: State) -> None:
    quest = state.definition.quest
    state.quest_amendments.append(event)
    state.definition = replace(
        state.definition,
        quest=quest and replace(quest, task=event.task, manual=event.manual),
        goal=event.goal,
        expression=event.expression,
        agents=event.agents,
        roles=event.roles,
    )
    state.team = parse_with_goal(event.expression, event.goal)
    state.names = Names(state.team)


@take_effect.register
def _gate_amended(event: e.GateAmended, state: State) -> None:
    before = state.definition.rules
    state.amendments.append((before, event))
    sandbox = event.sandbox or state.definition.sandbox
    task = event.task or state.definition.task
    state.definition = replace(state.definition, rules=event.rules, sandbox=sandbox, task=task)
    state.base_checks, state.round_doubts = event.base_checks, ()
    state.ever_passed &= {rule.name for rule in before if rule in event.rules}
    state.ever_passed |= passing_on_base(event.rules, event.base_checks)
    note_judgement(event.acceptance, state.code, state)
    for member in open_members(state):
        member.ever_passed, member.round_doubts = set(state.ever_passed), ()
        member.acceptance, member.accepted_code = event.acceptance, state.code
    for progress in state.progress.values():
        progress.acceptance_before = event.acceptance
    if event.rules != before:  # rounds that an early stop left over are there to be used
        state.schedule_over &= state.turns_done == state.turns_total
        state.resumed_for_conflict = False
    state.judged_after, state.last_news_turn = 0, state.turns_done
    state.status, state.stop, state.ending, state.stuck = "ready", None, None, False


@take_effect.register
def _extended(event: e.RunExtended, state: State) -> None:
    _add_rounds(event.rounds, state)


@take_effect.register
def _revised(event: e.RunRevised, state: State) -> None:
    _add_rounds(event.rounds, state)
    for informed in state.with_members():
        informed.revisions.append(Revision(event))
    state.definition = replace(state.definition, until_pass=True)
    # Every member hears of it before the run may stop.
    state.judged_after += state.repeating[0].turns_per_round - 1
    state.approved, state.round_doubts = None, ()


def _add_rounds(more: int, state: State) -> None:
    # After an early stop, the new rounds follow those that ran, not those that were planned.
    team, before = state.repeating
    taken = (state.planned_done - before) // team.turns_per_round
    is_over = state.schedule_over or state.resumed_for_conflict
    state.team = with_rounds(state.team, (taken if is_over else team.rounds) + more, team.address)
    state.resumed_for_conflict = False
    state.judged_after = state.last_news_turn = state.turns_done
    state.round_doubts, state.stuck = state.ending.doubts if state.ending else (), False
    state.status, state.stop, state.schedule_over, state.ending = "ready", None, False, None
