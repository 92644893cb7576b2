"""What the effects of several events have in common."""

from collections.abc import Iterable
from functools import singledispatch

from msgspec.structs import replace

from turning_git.record import events as e
from turning_git.record.rules import Judgement, Rule, tests_in
from turning_git.record.state import (
    State,
)


@singledispatch
def take_effect(event: e.Event, state: State) -> None:
    raise e.DamagedRecord(f"event {event.seq} is an unexpected {event.type}")


def passing_on_base(rules: Iterable[Rule], base: Judgement) -> set[str]:
    tolerant = {rule.name for rule in rules if rule.tolerate_base}
    return {check.rule for check in base.checks if not check.fired} | tolerant


def advance(state: State) -> None:
    while state.next_turn in state.outcomes or state.next_turn in state.put_aside:
        state.next_turn += 1
    if state.put_aside and state.next_turn > state.turns_total:
        state.next_turn = min(state.put_aside)


def note_judgement(judgement: Judgement, tree: str, state: State) -> None:
    state.acceptance, state.accepted_code = judgement, tree
    state.flaky.update(tests_in(judgement.checks, "flaky"))


def carry_critiques(before: str, after: str, state: State) -> None:
    """A merge meets nobody's objection, although it changes the code."""
    for address, report in state.objections.items():
        if report.critique and report.critique.tree == before:
            critique = replace(report.critique, tree=after)
            state.objections[address] = replace(report, critique=critique)


def informed_by(event: e.Event, state: State) -> Iterable[State]:
    """The user reaches all the members of a group at once."""
    return state.with_members() if state.group and event.actor == e.USER else (state,)
