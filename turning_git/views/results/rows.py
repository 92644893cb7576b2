"""Where each item of a quest stands. Every form of export is made from these rows."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from msgspec import json

from turning_git.errors import TurningError
from turning_git.record.events import Standing
from turning_git.record.items import Item
from turning_git.record.reasoning import answer_in
from turning_git.record.rules import Fact, Judgement
from turning_git.record.state import Outcome, State
from turning_git.views.results.answers import value_of
from turning_git.views.text import one_line

_MOST_FACTS = 5
_IN_WORDS: dict[Standing, str] = {
    "TODO": "not done yet",
    "PASS": "passed",
    "REVIEW": "needs review",
    "DONE": "failed",
    "SKIPPED": "skipped",
    "BLOCKED": "blocked",
    "UNCHECKED": "answered, but not checked",
}
_RULED: dict[Standing, str] = {"PASS": "approved in review", "DONE": "rejected in review"}


@dataclass(frozen=True)
class ResultRow:
    turn: int
    item: Item
    tries: int
    outcome: Outcome | None
    error: str = ""
    """Why it was put aside."""
    feedback: Judgement | None = None
    """On its last answer, while it is open."""

    @property
    def state(self) -> Standing:
        return self.outcome.state if self.outcome else "TODO"

    @property
    def reply(self) -> str:
        return answer_in(self.outcome.answer).strip() if self.outcome else ""

    @cached_property
    def answer(self) -> object:
        return value_of(self.reply)

    @property
    def in_words(self) -> str:
        words = _IN_WORDS[self.state]
        if self.outcome and self.outcome.ruling:
            words = _RULED.get(self.state, words)
        is_by_hand = self.outcome and self.outcome.by_hand
        return f"{words}, with a person's answer" if is_by_hand else words

    @property
    def why(self) -> str:
        """What a person noted, and what the rules found."""
        ruling, judged = self.outcome and self.outcome.ruling, self.outcome or self.feedback
        facts = judged.facts if judged else ()
        lines = [ruling.note] if ruling and ruling.note else []
        lines += [f"put aside: {one_line(self.error, 600)}"] if self.error else []
        lines += map(_in_words, facts[:_MOST_FACTS])
        lines += [f"and {len(facts) - _MOST_FACTS:,} more"] if len(facts) > _MOST_FACTS else []
        return "\n".join(lines)

    @property
    def version(self) -> str:
        """Changes when the item is answered again, or other rules fire. It is never a number."""
        outcome = self.outcome
        answered = outcome and (
            outcome.attempts,
            outcome.answer,
            sorted({fact.rule for fact in outcome.facts}),
        )
        return f"v{self.turn}-{sha256(json.encode([self.item, answered])).hexdigest()[:8]}"


def result_row(state: State, turn: int) -> ResultRow:
    item = state.items[turn - 1]
    if outcome := state.outcomes.get(turn):
        return ResultRow(turn, item, outcome.tries, outcome)
    progress, aside = state.progress_of(turn), state.put_aside.get(turn)
    error = aside.cause if aside else ""
    return ResultRow(turn, item, progress.tries_used, None, error, progress.feedback)


def result_rows(shards: Iterable[State], states: Collection[str] = ()) -> list[ResultRow]:
    """The items in these states, or else all that have ended, in the order of the list."""
    rows: list[ResultRow] = []
    for state in shards:
        if not state.mode.has_items:
            cause = f"run {state.run!r} is a team, and only a quest has items"
            hint = f"see `turning events {state.run}`, or `turning show TURN`"
            raise TurningError(cause, hint=hint)
        turns = range(1, len(state.items) + 1) if "TODO" in states else state.outcomes
        rows += (result_row(state, turn) for turn in turns)
    # Items are dealt to shards like cards, so taking one from each in turn restores the list.
    return sorted((r for r in rows if not states or r.state in states), key=lambda r: r.turn)


def _in_words(fact: Fact) -> str:
    found = f"{fact.rule}, at {fact.where}: expected {fact.expected}, but found {fact.actual}"
    return one_line(found, 600)
