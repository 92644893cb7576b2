"""A quest: one agent works through a list, an item at a time, with no memory between items."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from turning_git.errors import TurningError
from turning_git.record.definition import ESCALATION, WORKER, Quest
from turning_git.record.events import Event, LooseEnd, Standing
from turning_git.record.format.pages import Read
from turning_git.record.mode import Assignment, Examination
from turning_git.record.rules import Check, Fact, Judgement
from turning_git.record.state import State
from turning_git.views.feedback import standings, tally, unpassed_edits
from turning_git.views.labels import standing_after
from turning_git.views.prompts.quest import quest_envelope
from turning_git.views.text import counted, listed


class QuestMode:
    has_items = lands_in_part = True
    keeps_sessions = checks_every_change = False

    def __init__(self, quest: Quest) -> None:
        self.holds_edits, self.export = quest.edits, quest.export

    def turns_total(self, state: State) -> int:
        return len(state.items)

    def assignment(self, state: State, turn: int) -> Assignment:
        definition, item = state.definition, state.items[turn - 1]
        rules = tuple(r for r in definition.rules if r.when == "turn" and not r.screens_items)
        progress = state.progress_of(turn)
        address = progress.retried_by or (ESCALATION if progress.escalated else WORKER)
        return Assignment(turn, address, definition.agents[address], rules, item)

    def upcoming(self, state: State) -> Iterator[Assignment]:
        """An item whose edits are in the code comes first, and those that were put aside last."""
        begun = list(state.progress) if self.holds_edits else []
        aside = sorted(state.put_aside)
        listed_apart = {*begun, *aside}
        rest = (t for t in range(state.next_turn, state.turns_total + 1) if t not in listed_apart)
        for turn in filter(state.is_open, chain(begun, rest, aside)):
            yield self.assignment(state, turn)

    def envelope(self, state: State, assignment: Assignment, read: Read, *, cold: bool) -> str:
        assert state.definition.quest
        return quest_envelope(state, state.definition.quest, assignment.turn, assignment.address)

    def examine(self, state: State, turn: int, read: Callable[[str], str | None]) -> Examination:
        return Examination()

    def keeps_code(self, state: State, judgement: Judgement, standing: Standing) -> bool:
        return not self.holds_edits or standing in ("TODO", "PASS", "UNCHECKED")

    def follow_ups(self, state: State, recorded: Event) -> Iterator[Event]:
        return iter(())

    def criteria(self, state: State) -> list[Check]:
        facts = tuple(
            Fact("items", "every item to pass or be skipped", _those(state, standing))
            for standing in ("DONE", "BLOCKED")
            if state.standings[standing]
        )
        return [Check("every-item", facts)] if facts else []

    def doubts(self, state: State) -> list[LooseEnd]:
        left_in = [LooseEnd(unpassed_edits(state))] if state.unpassed_edits else []
        return left_in + [
            LooseEnd(_those(state, standing))
            for standing in ("REVIEW", "UNCHECKED")
            if state.standings[standing]
        ]

    def result(self, state: State, checks: Sequence[Check]) -> str:
        accepting = {rule.name for rule in state.definition.acceptance_rules}
        checks = [check for check in checks if check.rule in accepting]
        return standings(state) + (f"; {tally(checks)}" if checks else "")

    def require_rounds(self) -> None:
        hint = "`turning scan` adds items, and `turning retry` tries them again"
        raise TurningError("a quest has no rounds", hint=hint)

    def require_independent_turns(self) -> None:
        """Items are, since each job has its own copy of the code."""


def _those(state: State, standing: Standing) -> str:
    turns = sorted(turn for turn, outcome in state.outcomes.items() if outcome.state == standing)
    ids = [state.items[turn - 1].id for turn in turns]
    how = standing_after(len(ids), standing)
    return f"{counted(len(ids), 'item')} {how}: {listed(ids, most=5)}"
