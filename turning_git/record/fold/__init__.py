"""State as a fold over events.

`apply` updates the state in place, since copying it would make each event cost more than the last.
"""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from turning_git.language.parser import parse_with_goal
from turning_git.record import events as e
from turning_git.record.definition import Definition

# Each of these registers the effects of its events.
from turning_git.record.fold import amendments, attempts, branches, groups, items, messages, stops  # noqa: F401
from turning_git.record.fold.shared import (
    carry_critiques,
    informed_by,
    passing_on_base,
    take_effect,
)
from turning_git.record.format import layout
from turning_git.record.groups import MemberState
from turning_git.record.mode import Mode
from turning_git.record.names import Names
from turning_git.record.state import ChangeNote, State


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
        ever_passed=passing_on_base(first.definition.rules, first.base_checks),
    )


def apply(state: State, event: e.Event) -> None:
    if event.seq != state.seq + 1:
        raise e.DamagedRecord(f"event {event.seq} follows event {state.seq}")
    state.seq, state.last_at = event.seq, event.at
    state = state.whole_run
    if state.group:
        state = state.seen_by(event.concerns)
        for informed in informed_by(event, state):
            if isinstance(informed, MemberState):
                informed.seen.append(event.seq)
    if isinstance(event, e.CodeEvent):
        if isinstance(event, e.AttemptInterrupted):
            state.code_before_interruption = state.code_before_interruption or state.code
        if isinstance(event, e.AttemptRecorded | e.AttemptInterrupted):
            state.progress.setdefault(event.turn, state.progress_of(event.turn))
            state.carried.pop(event.turn, None)
        state.agent_settings = event.agent_settings
        if event.change:
            _code_changed(event, event.change, state)
        state.unrecorded, state.merged = event.unrecorded, event.merged or state.merged
        state.left_out = {c: o for c, o in state.left_out.items() if c not in event.taken_in}
        state.left_out |= {each.commit: each for each in event.left_out if not each.rejected}
    try:
        take_effect(event, state)
    except KeyError as error:
        raise e.DamagedRecord(f"event {event.seq} refers to an unknown {error}") from None
    if state.fleet and isinstance(event, e.RunWaiting | e.RunHalted | e.Ending | e.RunCancelled):
        state.fleet.queued, state.fleet.claim = False, None
    if state.cancellation:
        state.status = "cancelled"


def _code_changed(event: e.CodeEvent, change: e.Change, state: State) -> None:
    _carry_landing(event, change, state)
    before, state.code, state.work = state.code, change.tree, change.commit
    state.whole_change, is_join = layout.whole_change(state.member), isinstance(event, e.Joined)
    state.round_doubts, state.last_news_turn = (), state.turns_done + (not is_join)
    is_resolution = not is_join and getattr(event, "turn", None) in state.conflicted
    if isinstance(event, e.MergeEvent) or is_resolution:
        carry_critiques(before, state.code, state)
        return
    if state.revisions:
        state.revisions[-1].is_met = True
    if is_join:  # the rest has been done for each member
        return
    by_hand = getattr(event, "driver", None) == "submit"
    author = e.USER if by_hand else event.actor or e.USER
    state.changes.append(ChangeNote(event.seq, author, layout.change(event.seq)))
    for request in state.requests.values():
        request.code_changed |= request.message.sender != event.actor
    turn = getattr(event, "turn", None)
    state.dismissed = {id_: reply for id_, reply in state.dismissed.items() if reply.turn != turn}


def _carry_landing(event: e.CodeEvent, change: e.Change, state: State) -> None:
    """A run whose new base has all its landed work has still landed, and keeps its verdict."""
    is_all_in_base = (
        isinstance(event, e.BranchMerged) and event.base and event.base.tree == change.tree
    )
    if is_all_in_base and state.landed and state.has_landed and state.ending:
        state.landed = replace(state.landed, work=change.commit)
        state.ending = replace(state.ending, tree=change.tree, commit=change.commit)
