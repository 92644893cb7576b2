"""State as a fold over events.

`apply` updates the state in place, since copying it would make each event cost more than the last.
"""

from collections.abc import Callable, Iterable
from functools import singledispatch

from msgspec.structs import replace

from turning_git.language.parser import parse_with_goal
from turning_git.language.tree import with_rounds
from turning_git.record import events as e
from turning_git.record.agents import Usage
from turning_git.record.definition import Definition
from turning_git.record.format.artifacts import spelling
from turning_git.record.mode import Mode
from turning_git.record.names import Names
from turning_git.record.rules import Judgement, Rule, tests_in
from turning_git.record.state import (
    Fleet,
    OpenRequest,
    Outcome,
    Progress,
    Result,
    ReviewPart,
    Revision,
    Session,
    State,
    Status,
)

_ENDINGS: dict[type[e.Ending], Status] = {
    e.RunCompleted: "completed",
    e.RunFailed: "failed",
    e.ReviewRequested: "needs_review",
}
_RESULT_KEPT = 16_000
_MOST_UNHEARD = 100


def fold(events: Iterable[e.Event], mode_of: Callable[[Definition], Mode]) -> State:
    stream = iter(events)
    state = begin(next(stream), mode_of)
    for event in stream:
        apply(state, event)
    return state


def begin(first: e.Event, mode_of: Callable[[Definition], Mode]) -> State:
    if not isinstance(first, e.RunStarted) or first.seq != 1:
        raise e.DamagedRecord("it does not begin with run_started")
    team = parse_with_goal(first.definition.expression, first.definition.goal)
    return State(
        started=first,
        definition=first.definition,
        base=e.Base(first.head, first.base, first.tree),
        base_checks=first.base_checks,
        mode=mode_of(first.definition),
        team=team,
        names=Names(team),
        budget=first.definition.budget,
        code=first.tree,
        work=first.base,
        acceptance=first.base_checks,
        accepted_code=first.tree,
        last_at=first.at,
        ever_passed=_passing_on_base(first.definition.rules, first.base_checks),
    )


def _passing_on_base(rules: Iterable[Rule], base: Judgement) -> set[str]:
    tolerant = {rule.name for rule in rules if rule.tolerate_base}
    return {check.rule for check in base.checks if not check.fired} | tolerant


def apply(state: State, event: e.Event) -> None:
    if event.seq != state.seq + 1:
        raise e.DamagedRecord(f"event {event.seq} follows event {state.seq}")
    state.seq, state.last_at = event.seq, event.at
    if isinstance(event, e.CodeEvent):
        if isinstance(event, e.AttemptInterrupted):
            state.code_before_interruption = state.code_before_interruption or state.code
        if isinstance(event, e.AttemptRecorded | e.AttemptInterrupted):
            state.progress.setdefault(event.turn, state.progress_of(event.turn))
            if event.checkout:
                state.checkout_changes.append((event.turn, event.checkout))
        state.agent_settings = event.agent_settings
        if event.change:
            _code_changed(event, event.change, state)
        state.unrecorded, state.merged = event.unrecorded, event.merged or state.merged
        state.left_out = {c: o for c, o in state.left_out.items() if c not in event.taken_in}
        state.left_out |= {each.commit: each for each in event.left_out if not each.rejected}
    try:
        _apply(event, state)
    except KeyError as error:
        raise e.DamagedRecord(f"event {event.seq} refers to an unknown {error}") from None
    if state.fleet and isinstance(event, e.RunWaiting | e.RunHalted | e.Ending | e.RunCancelled):
        state.fleet.queued, state.fleet.claim = False, None
    if state.cancellation:
        state.status = "cancelled"


def _code_changed(event: e.CodeEvent, change: e.Change, state: State) -> None:
    before, state.code, state.work = state.code, change.tree, change.commit
    state.round_doubts, state.last_news_turn = (), state.turns_done + 1
    if isinstance(event, e.BranchMerged) or getattr(event, "turn", None) in state.conflicted:
        _carry_critiques(before, state)
        return
    if state.revisions:
        state.revisions[-1].is_met = True
    by_hand = getattr(event, "driver", None) == "submit"
    state.changes.append((event.seq, e.USER if by_hand else event.actor or e.USER))
    for request in state.requests.values():
        request.code_changed |= request.message.sender != event.actor
    turn = getattr(event, "turn", None)
    state.dismissed = {id_: reply for id_, reply in state.dismissed.items() if reply.turn != turn}


def _carry_critiques(before: str, state: State) -> None:
    """A merge meets nobody's objection, although it changes the code."""
    for address, report in state.objections.items():
        if report.critique and report.critique.tree == before:
            critique = replace(report.critique, tree=state.code)
            state.objections[address] = replace(report, critique=critique)


def _judged(judgement: Judgement, tree: str, state: State) -> None:
    state.acceptance, state.accepted_code = judgement, tree
    state.flaky.update(tests_in(judgement.checks, "flaky"))


@singledispatch
def _apply(event: e.Event, state: State) -> None:
    raise e.DamagedRecord(f"event {event.seq} is an unexpected {event.type}")


@_apply.register
def _attempt_started(event: e.AttemptStarted, state: State) -> None:
    state.in_flight[event.turn] = event
    state.last_actor = event.address
    if event.new_session:
        state.sessions.setdefault(event.address, Session()).began = event.seq
    if state.status == "halted":
        for progress in state.progress.values():
            progress.errors_in_a_row = 0
    state.status, state.stop = "running", None


@_apply.register
def _attempt_interrupted(event: e.AttemptInterrupted, state: State) -> None:
    state.in_flight.pop(event.turn, None)
    state.progress[event.turn].unreported += event.change.files if event.change else ()
    state.seconds += event.seconds
    _add_usage(event.usage, state)
    state.unmetered += event.usage == Usage()
    if (session := state.session_of(event.address)).id:
        session.meter = session.meter if event.meter == Usage() else event.meter
        session.compacted |= event.compacted
    state.status = "interrupted"


@_apply.register
def _attempt_recorded(event: e.AttemptRecorded, state: State) -> None:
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
        progress.errors_in_a_row += event.failure.kind not in ("rate_limit", "budget")
        return
    progress.errors_in_a_row = 0
    progress.tries += event.driver != "scan"
    if state.mode.keeps_sessions:
        _hear_result(event, state, progress)
        _move_cursor(event, state, session, progress.tries)
    if event.acceptance:
        _judged(event.acceptance, state.code, state)
    if event.critique:
        _hear_critique(event, event.critique, state)
    if not event.set_aside:
        state.ever_passed.update(event.passed)
    if event.state == "TODO":
        progress.feedback = event.judgement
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
    tries = state.progress.pop(event.turn).tries
    state.outcomes[event.turn] = Outcome(event.state, tries, event.address)
    state.standings[event.state] += 1
    if event.part:
        messages = tuple(state.messages[id_] for id_ in event.part)
        state.parts.append(ReviewPart(event.turn, event.address, messages))
    while state.next_turn in state.outcomes:
        state.next_turn += 1
    if state.resumed_for_conflict and not state.has_conflict:
        state.schedule_over, state.resumed_for_conflict = True, False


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


@_apply.register
def _session_reconstructed(event: e.SessionReconstructed, state: State) -> None:
    _add_usage(event.usage, state)
    old = state.session_of(event.address)
    state.sessions[event.address] = Session(
        cursor=old.cursor, last_acted=old.last_acted, reconstructions=old.reconstructions + 1
    )


@_apply.register
def _user_edit(event: e.UserEdit, state: State) -> None:
    if not event.discard:
        state.news.append(event)
        return
    state.code_before_interruption = None
    for progress in state.progress.values():
        progress.unreported = ()


@_apply.register
def _message(event: e.Message, state: State) -> None:
    _post(event, state)
    state.messages[event.id] = event
    if state.unheard:
        state.unheard = [r for r in state.unheard if not _mends(event, r)]
    if event.closes and event.reply_to:
        request = state.requests.pop(event.reply_to)
        is_only_words = not request.code_changed and event.sender not in (
            e.USER,
            request.message.sender,
        )
        if request.message.kind == "blocker" and is_only_words and state.definition.critics_decide:
            state.dismissed[event.reply_to] = event
    if event.kind == "steer" and event.owner and event.reply_to in state.requests:
        state.requests[event.reply_to].owner = event.owner
        return
    if event.needs_reply and event.owner:
        state.requests[event.id] = OpenRequest(event, event.owner)
    if event.kind == "steer":
        state.steers.append(event)
    elif event.kind == "decision":
        state.decisions.append(event)


@_apply.register
def _artifact(event: e.Artifact, state: State) -> None:
    _post(event, state)
    state.artifacts.setdefault(event.name, []).append(event)
    state.artifact_spellings.add(spelling(event.name))


def _mends(message: e.Message, rejected: e.MessageRejected) -> bool:
    same_file = message.claim is not None and message.claim.file == rejected.claim.file
    is_like_it = same_file or (message.kind == "blocker" and "blocker" in rejected.original.lower())
    return message.sender == rejected.sender and is_like_it


@_apply.register
def _rejected(event: e.MessageRejected, state: State) -> None:
    _post(event, state)
    state.unheard = [*state.unheard[-_MOST_UNHEARD:], event]


def _post(event: e.Message | e.MessageRejected | e.Artifact, state: State) -> None:
    state.news.append(event)
    if event.claim:
        state.last_news_turn = state.turns_done + 1
        receipt = state.receipts.setdefault(event.claim.name, [])
        receipt.append(event)
        if event.claim.digest:
            state.receipts[event.claim.digest] = receipt


@_apply.register
def _limits_changed(event: e.LimitsChanged, state: State) -> None:
    state.budget = event.budget


@_apply.register
def _ruling(event: e.Ruling, state: State) -> None:
    if event.turn is not None:
        outcome = state.outcomes[event.turn]
        state.standings[outcome.state] -= 1
        outcome.state = "PASS" if event.approved else "DONE"
        state.standings[outcome.state] += 1


@_apply.register
def _items_added(event: e.ItemsAdded, state: State) -> None:
    state.items += event.items
    state.status, state.stop, state.schedule_over, state.ending = "ready", None, False, None


@_apply.register
def _stopped(event: e.RunWaiting | e.RunHalted, state: State) -> None:
    state.status, state.stop = "waiting" if isinstance(event, e.RunWaiting) else "halted", event


@_apply.register
def _schedule_over(event: e.ScheduleExhausted | e.ScheduleStopped, state: State) -> None:
    state.status, state.stop, state.schedule_over = "ready", None, True
    state.stuck = isinstance(event, e.ScheduleStopped) and event.stuck


@_apply.register
def _ended(event: e.Ending, state: State) -> None:
    state.status, state.stop, state.ending = _ENDINGS[type(event)], None, event
    _judged(event.judgement, event.tree, state)


@_apply.register
def _round_judged(event: e.RoundJudged, state: State) -> None:
    _judged(event.judgement, event.tree, state)
    state.judged_after, state.round_doubts = state.turns_done, event.doubts


@_apply.register
def _gate_amended(event: e.GateAmended, state: State) -> None:
    before = state.definition.rules
    state.amendments.append((before, event))
    sandbox = event.sandbox or state.definition.sandbox
    state.definition = replace(state.definition, rules=event.rules, sandbox=sandbox)
    state.base_checks, state.round_doubts = event.base_checks, ()
    state.ever_passed &= {rule.name for rule in before if rule in event.rules}
    state.ever_passed |= _passing_on_base(event.rules, event.base_checks)
    _judged(event.acceptance, state.code, state)
    for progress in state.progress.values():
        progress.acceptance_before = event.acceptance
    if event.rules != before:  # rounds that an early stop left over are there to be used
        state.schedule_over &= state.turns_done == state.turns_total
        state.resumed_for_conflict = False
    state.judged_after, state.last_news_turn = 0, state.turns_done
    state.status, state.stop, state.ending, state.stuck = "ready", None, None, False


@_apply.register
def _extended(event: e.RunExtended, state: State) -> None:
    _add_rounds(event.rounds, state)


@_apply.register
def _revised(event: e.RunRevised, state: State) -> None:
    _add_rounds(event.rounds, state)
    state.revisions.append(Revision(event))
    state.definition = replace(state.definition, until_pass=True)
    # Every member hears of it before the run may stop.
    state.judged_after += state.repeating[0].turns_per_round - 1
    state.approved, state.round_doubts = None, ()


@_apply.register
def _branch_merged(event: e.BranchMerged, state: State) -> None:
    state.news.append(event)
    state.acceptance, state.accepted_code = Judgement("UNCHECKED"), ""
    if event.base and event.base_checks:
        state.base, state.base_checks, state.merged = event.base, event.base_checks, None
        state.base_seq = event.seq
        state.ever_passed = _passing_on_base(state.definition.rules, event.base_checks)
        if state.code == event.base.tree:
            _judged(event.base_checks, state.code, state)
    if not (event.base and event.base.head == event.commit):
        state.shared.append(event)
    for progress in state.progress.values():
        progress.code_before, progress.work_before = state.code, state.work
        progress.acceptance_before = state.acceptance
    if event.resolving_turn:
        state.conflicted[event.resolving_turn] = event
        state.resumed_for_conflict |= state.schedule_over
        state.schedule_over = False
    state.code_before_interruption = None
    state.status, state.stop, state.ending = "ready", None, None


@_apply.register
def _pull_request_updated(event: e.PullRequestUpdated, state: State) -> None:
    state.pull_request = event
    state.definition = replace(state.definition, uses_forge=True)


@_apply.register
def _follow_up_started(event: e.FollowUpStarted, state: State) -> None:
    state.follow_ups.append(event)
    state.unanswered = event


@_apply.register
def _follow_up_answered(event: e.FollowUpAnswered, state: State) -> None:
    state.unanswered = None
    if state.revisions and state.revisions[-1].event.feedback:
        state.revisions[-1].is_met = True  # whoever asked has been told what came of it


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


@_apply.register
def _landed(event: e.RunLanded, state: State) -> None:
    state.landed = event
    state.shared.append(event)


@_apply.register
def _taken_up(event: e.RunQueued | e.RunClaimed, state: State) -> None:
    # With the old stop forgotten, the next is recorded even if its reason is the same.
    state.status, state.stop = "ready" if state.status == "waiting" else state.status, None
    if event.inherited:
        return
    fleet = state.fleet = state.fleet or Fleet()
    if isinstance(event, e.RunQueued):
        fleet.temporal, fleet.queued, fleet.claim = event.temporal, True, None
    else:
        fleet.claim, fleet.last_worker = event, event.worker


@_apply.register
def _cancelled(event: e.RunCancelled, state: State) -> None:
    state.status, state.stop, state.cancellation = "cancelled", None, event
