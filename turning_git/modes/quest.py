"""A quest: one agent works through a list, an item at a time, with no memory between items."""

from collections.abc import Callable, Iterator

from turning_git.record.definition import ESCALATION, WORKER
from turning_git.record.events import AttemptRecorded, Event, LooseEnd, Standing
from turning_git.record.mode import Assignment, Examination
from turning_git.record.rules import Check, Fact, Judgement
from turning_git.record.state import State
from turning_git.views.prompts.quest import quest_envelope
from turning_git.views.text import counted, listed


class QuestMode:
    checks_every_change = False

    def upcoming(self, state: State) -> Iterator[Assignment]:
        for turn in range(state.next_turn, state.turns_total + 1):
            if turn not in state.outcomes:
                yield assignment_of(state, turn)

    def envelope(self, state: State, assignment: Assignment, *, cold: bool) -> str:
        return quest_envelope(state, assignment.turn, assignment.address)

    def examine(self, state: State, turn: int, read: Callable[[str], str | None]) -> Examination:
        return Examination()

    def keeps_code(self, state: State, judgement: Judgement, standing: Standing) -> bool:
        edits = state.definition.quest and state.definition.quest.edits
        return not edits or standing in ("TODO", "PASS", "UNCHECKED")

    def follow_ups(self, state: State, recorded: AttemptRecorded) -> Iterator[Event]:
        return iter(())

    def criteria(self, state: State) -> list[Check]:
        facts = tuple(
            Fact("items", "every item to pass or be skipped", _those(state, standing))
            for standing in ("DONE", "BLOCKED")
            if state.standings[standing]
        )
        return [Check("every-item", facts)] if facts else []

    def doubts(self, state: State) -> list[LooseEnd]:
        return [
            LooseEnd(_those(state, standing))
            for standing in ("REVIEW", "UNCHECKED")
            if state.standings[standing]
        ]


def assignment_of(state: State, turn: int) -> Assignment:
    definition, item = state.definition, state.items[turn - 1]
    rules = tuple(r for r in definition.rules if r.when == "turn" and not r.screens_items)
    address = ESCALATION if state.progress_of(turn).escalated else WORKER
    return Assignment(turn, address, definition.agents[address], rules, item, keeps_session=False)


def _those(state: State, standing: Standing) -> str:
    turns = sorted(turn for turn, outcome in state.outcomes.items() if outcome.state == standing)
    ids = [state.items[turn - 1].id for turn in turns]
    return f"{counted(len(ids), 'item')} ended as {standing}: {listed(ids, most=5)}"
