"""The effects of what happens to a quest's items between their attempts."""

from dataclasses import replace

from turning_git.record import events as e
from turning_git.record.definition import WORKER
from turning_git.record.fold.shared import advance, take_effect
from turning_git.record.format import layout
from turning_git.record.rules import Judgement
from turning_git.record.state import Edits, Outcome, Progress, State

_PASSED = ("PASS", "UNCHECKED")


@take_effect.register
def _items_added(event: e.ItemsAdded, state: State) -> None:
    state.items += event.items
    _drop_verdict(state)


@take_effect.register
def _items_corrected(event: e.ItemsCorrected, state: State) -> None:
    for turn, item in event.items.items():
        state.items[_known(turn, state) - 1] = item


@take_effect.register
def _items_reopened(event: e.ItemsReopened, state: State) -> None:
    for turn in event.turns:
        _reopen(_known(turn, state), state).retried_by = event.agent
        state.overturned.pop(turn, None)
    _drop_verdict(state)


@take_effect.register
def _items_judged(event: e.ItemsJudged, state: State) -> None:
    for turn, verdict in event.by_turn.items():
        _known(turn, state)
        outcome = state.outcomes.get(turn) or state.overturned.get(turn) or _unanswered(turn, state)
        if verdict.state == "TODO":
            progress = _reopen(turn, state)
            if verdict.facts:
                progress.feedback = Judgement("FAIL", verdict.root_cause, verdict.facts)
                progress.answer = outcome.answer
            state.overturned[turn] = outcome
        else:
            outcome.facts = verdict.facts
            outcome.ruling = outcome.ruling if verdict.state == outcome.state else None
            _conclude(turn, outcome, verdict.state, state)
    _drop_verdict(state)


@take_effect.register
def _item_put_aside(event: e.ItemPutAside, state: State) -> None:
    progress = state.progress.pop(event.turn, None) or state.carried[event.turn]
    state.carried[event.turn] = replace(progress, draft=None)
    state.put_aside[event.turn] = event
    state.held_back.add(event.turn)
    advance(state)


@take_effect.register
def _edits_approved(event: e.EditsApproved, state: State) -> None:
    _carry_progress(state)


@take_effect.register
def _edits_taken_out(event: e.EditsTakenOut, state: State) -> None:
    del state.unpassed_edits[event.turn]
    outcome = state.outcomes.get(event.turn) or state.overturned.get(event.turn)
    if outcome:
        patch = layout.patch(event) if event.set_aside else None
        outcome.edits = Edits(state.code, state.code, patch)
    _carry_progress(state)


@take_effect.register
def _rejudge_requested(event: e.RejudgeRequested, state: State) -> None:
    state.is_rejudge_due = True


@take_effect.register
def _rejudge_finished(event: e.RejudgeFinished, state: State) -> None:
    state.is_rejudge_due = False


def _carry_progress(state: State) -> None:
    """An item that is under way must not undo a change to the code along with its own edits."""
    state.carried |= state.progress
    state.progress.clear()
    state.code_before_interruption = None


@take_effect.register
def _ruling(event: e.Ruling, state: State) -> None:
    if event.turn is None:
        return
    was_aside = event.turn in state.put_aside
    outcome = _unanswered(event.turn, state) if was_aside else state.outcomes[event.turn]
    if outcome.state in _PASSED and not event.approved:
        _drop_verdict(state)
    outcome.ruling = event
    if event.answer is not None:
        outcome.answer, outcome.facts, outcome.by_hand = event.answer, (), True
    _conclude(event.turn, outcome, "PASS" if event.approved else "DONE", state)
    advance(state)
    if was_aside and not state.put_aside and state.stop and state.stop.reason == "put_aside":
        _drop_verdict(state)


def _known(turn: int, state: State) -> int:
    if not 1 <= turn <= len(state.items):
        raise KeyError(f"item {turn}")
    return turn


def _unanswered(turn: int, state: State) -> Outcome:
    so_far = state.progress.get(turn) or state.carried.get(turn)
    if so_far is None:
        return Outcome("TODO", 0, WORKER)
    return Outcome("TODO", so_far.tries_used, WORKER, so_far.earlier_tries, so_far.attempts)


def _conclude(turn: int, outcome: Outcome, standing: e.Standing, state: State) -> None:
    _forget(turn, state)
    state.progress.pop(turn, None)
    state.overturned.pop(turn, None)
    outcome.state, state.outcomes[turn] = standing, outcome
    state.standings[standing] += 1
    if standing in _PASSED and outcome.edits in state.unpassed_edits.get(turn, ()):
        state.unpassed_edits[turn].pop()
        if not state.unpassed_edits[turn]:
            del state.unpassed_edits[turn]


def _reopen(turn: int, state: State) -> Progress:
    """Its tries and attempts are still numbered on from the old ones, whose files stay."""
    old, tries = state.progress_of(turn), state.tries_of(turn)
    attempts = (state.outcomes.get(turn) or old).attempts
    fresh = Progress(old.code_before, old.work_before, old.acceptance_before)
    fresh = replace(fresh, attempts=attempts, tries=tries, earlier_tries=tries)
    outcome = state.outcomes.get(turn)
    edits = outcome.edits if outcome and outcome.state in _PASSED else None
    if edits and (edits.patch or edits.after != edits.before):
        state.unpassed_edits.setdefault(turn, []).append(edits)
    _forget(turn, state)
    (state.progress if turn in state.progress else state.carried)[turn] = fresh
    state.next_turn = min(state.next_turn, turn)
    return fresh


def _forget(turn: int, state: State) -> None:
    if outcome := state.outcomes.pop(turn, None):
        state.standings[outcome.state] -= 1
    state.carried.pop(turn, None)
    state.put_aside.pop(turn, None)
    state.held_back.discard(turn)


def _drop_verdict(state: State) -> None:
    state.status = "running" if state.in_flight else "ready"
    state.stop, state.schedule_over, state.ending = None, False, None
    advance(state)
