"""The effects of attempts, sessions and edits by hand."""

from msgspec.structs import replace

from turning_git.record import events as e
from turning_git.record.agents import Usage
from turning_git.record.fold.shared import advance, note_judgement, take_effect
from turning_git.record.format import layout
from turning_git.record.state import (
    Edits,
    Outcome,
    Progress,
    Result,
    ReviewPart,
    Session,
    State,
)

_RESULT_KEPT = 16_000


@take_effect.register
def _attempt_started(event: e.AttemptStarted, state: State) -> None:
    state.in_flight[event.turn] = event
    state.last_actor = event.address
    if state.put_aside.pop(event.turn, None):
        state.next_turn = min(state.next_turn, event.turn)
    if event.new_session:
        state.sessions.setdefault(event.address, Session()).began = event.seq
    if state.status == "halted":
        for progress in state.progress.values():
            progress.errors_in_a_row = 0
    state.status, state.stop = "running", None


@take_effect.register
def _attempt_interrupted(event: e.AttemptInterrupted, state: State) -> None:
    started, progress = state.in_flight.pop(event.turn, None), state.progress[event.turn]
    progress.unreported += event.change.files if event.change else ()
    if started and started.apart:
        _keep_apart(event.turn, state)
    elif event.change:
        progress.draft = None
    state.seconds += event.seconds
    _add_usage(event.usage, state)
    state.unmetered += event.usage == Usage()
    if (session := state.session_of(event.address)).id:
        session.meter = session.meter if event.meter == Usage() else event.meter
        session.compacted |= event.compacted
    state.status = "interrupted"


@take_effect.register
def _attempt_recorded(event: e.AttemptRecorded, state: State) -> None:
    _count_attempt(event, state)
    if progress := state.progress.get(event.turn):
        progress.draft = _edits(event, progress, state) if event.edits_on else None
        if event.edits_on:
            _keep_apart(event.turn, state)


def _keep_apart(turn: int, state: State) -> None:
    """The code has none of the item's edits, so it has nothing to go back to."""
    state.carried[turn] = state.progress.pop(turn)


def _count_attempt(event: e.AttemptRecorded, state: State) -> None:
    state.in_flight.pop(event.turn, None)
    state.status, state.stop = "running" if state.in_flight else "ready", None
    state.code_before_interruption = None
    state.seconds += event.seconds
    _add_usage(event.usage, state)
    progress = state.progress[event.turn]
    progress.attempts += 1
    session = state.sessions.setdefault(event.address, Session())
    if event.driver == "loop" and (session.id or event.session):
        session.meter = event.meter
        session.compacted = event.compacted or (session.compacted and event.failure is not None)
    if event.failure:
        progress.unreported += event.change.files if event.change else ()
        if event.failure.kind == "gate" and event.item and not state.mode.holds_edits:
            state.overturned[event.turn] = _outcome(event, progress, state)  # for `--rejudge`
        if event.failure.kind not in ("rate_limit", "budget"):
            progress.errors_in_a_row += 1
            if event.saw >= state.last_error:
                state.errors_in_a_row, state.last_error = state.errors_in_a_row + 1, event.seq
        return
    progress.errors_in_a_row = state.errors_in_a_row = 0
    state.overturned.pop(event.turn, None)
    progress.tries += event.driver != "scan"
    if state.mode.keeps_sessions:
        _hear_result(event, state, progress)
        _move_cursor(event, state, session, progress.tries)
    if event.acceptance:
        note_judgement(event.acceptance, state.code, state)
    if event.critique:
        _hear_critique(event, event.critique, state)
    if not event.set_aside:
        state.ever_passed.update(event.passed)
    if event.state == "TODO":
        progress.feedback, progress.answer = event.judgement, event.result
        rules = state.definition.rules
        progress.escalated |= any(r.escalate and r.name == event.root_cause for r in rules)
    else:
        _lock(event, state)


def _hear_critique(event: e.AttemptRecorded, critique: e.Critique, state: State) -> None:
    if critique.verdict == "changes":
        state.objections[event.address] = event
        return
    state.approved = critique.tree
    state.objections.pop(event.address, None)
    for id_ in [*state.requests, *state.dismissed]:
        if (state.messages[id_].kind, state.messages[id_].sender) == ("blocker", event.address):
            state.requests.pop(id_, None)
            state.dismissed.pop(id_, None)


def _lock(event: e.AttemptRecorded, state: State) -> None:
    if event.turn in state.outcomes:
        raise e.DamagedRecord(f"event {event.seq} reopens turn {event.turn}")
    state.outcomes[event.turn] = _outcome(event, state.progress.pop(event.turn), state)
    state.standings[event.state] += 1
    if event.part:
        messages = tuple(state.messages[id_] for id_ in event.part)
        state.parts.append(ReviewPart(event.turn, event.address, messages))
    advance(state)
    if state.resumed_for_conflict and not state.has_conflict:
        state.schedule_over, state.resumed_for_conflict = True, False


def _outcome(event: e.AttemptRecorded, progress: Progress, state: State) -> Outcome:
    outcome = Outcome(
        event.state, progress.tries_used, event.address, progress.earlier_tries, progress.attempts
    )
    if state.mode.has_items:
        outcome.answer, outcome.facts = event.result, event.facts
        outcome.by_hand = event.driver == "submit"
    if state.mode.holds_edits:
        outcome.edits = _edits(event, progress, state)
    return outcome


def _edits(event: e.AttemptRecorded, progress: Progress, state: State) -> Edits:
    before = event.edits_on or progress.code_before
    after = before if event.edits_on and not event.change else state.code
    return Edits(before, after, layout.patch(event) if event.set_aside else None)


def _add_usage(usage: Usage, state: State) -> None:
    for tokens in (usage.input_tokens, usage.output_tokens):
        if tokens is not None:
            state.tokens = (state.tokens or 0) + tokens
    if usage.cached_tokens is not None:
        state.cached_tokens = (state.cached_tokens or 0) + usage.cached_tokens
    if usage.cost_usd is not None:
        state.cost_usd = round((state.cost_usd or 0) + usage.cost_usd, 10)
        state.cost_is_estimated |= usage.estimated


def _hear_result(event: e.AttemptRecorded, state: State, progress: Progress) -> None:
    files, count = (event.change.files, event.change.count) if event.change else ((), 0)
    earlier = set(progress.unreported) - set(files)
    progress.unreported = ()
    if len(event.result) > _RESULT_KEPT:
        cut = f"\n[... {len(event.result) - _RESULT_KEPT} more characters are in the record ...]"
        event = replace(event, result=event.result[:_RESULT_KEPT] + cut)
    files = tuple(sorted({*files, *earlier}))
    state.news.append(Result(event, progress.tries, files, count + len(earlier)))


def _move_cursor(event: e.AttemptRecorded, state: State, session: Session, tries: int) -> None:
    session.last_acted = event.saw
    state.unheard = [r for r in state.unheard if r.sender != event.address or r.seq > event.saw]
    if event.driver == "loop":
        session.id, session.home, session.cursor = event.session, event.home, event.saw
        session.exchanges.append((event.turn, tries))
    elif state.definition.agents[event.address].harness == "human":
        session.cursor = event.saw


@take_effect.register
def _session_reconstructed(event: e.SessionReconstructed, state: State) -> None:
    _add_usage(event.usage, state)
    old = state.session_of(event.address)
    state.sessions[event.address] = Session(
        cursor=old.cursor, last_acted=old.last_acted, reconstructions=old.reconstructions + 1
    )


@take_effect.register
def _checkout_changed(event: e.CheckoutChanged, state: State) -> None:
    state.checkout_changes.append(event)


@take_effect.register
def _user_edit(event: e.UserEdit, state: State) -> None:
    if not event.discard:
        state.news.append(event)
        return
    state.code_before_interruption = None
    for progress in state.progress.values():
        progress.unreported = ()
