"""The effects of merges, landings and pull requests."""

from msgspec.structs import replace

from turning_git.record import events as e
from turning_git.record.fold.shared import note_judgement, passing_on_base, take_effect
from turning_git.record.rules import Judgement
from turning_git.record.state import (
    State,
)


@take_effect.register
def _branch_merged(event: e.BranchMerged, state: State) -> None:
    state.news.append(event)
    has_nothing_left = state.has_landed and state.ending is not None
    state.acceptance, state.accepted_code = Judgement("UNCHECKED"), ""
    if event.base and event.base_checks:
        state.base, state.base_checks, state.merged = event.base, event.base_checks, None
        state.base_seq = event.seq
        state.ever_passed = passing_on_base(state.definition.rules, event.base_checks)
        if state.code == event.base.tree:
            note_judgement(event.base_checks, state.code, state)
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
    if not has_nothing_left:
        state.status, state.stop, state.ending = "ready", None, None


@take_effect.register
def _landed(event: e.RunLanded, state: State) -> None:
    state.landed, state.landing_bases[event.seq] = event, state.base
    state.shared.append(event)


@take_effect.register
def _pull_request_updated(event: e.PullRequestUpdated, state: State) -> None:
    state.pull_request = event
    state.definition = replace(state.definition, uses_forge=True)


@take_effect.register
def _backlog_published(event: e.BacklogPublished, state: State) -> None:
    state.published = event


@take_effect.register
def _follow_up_started(event: e.FollowUpStarted, state: State) -> None:
    state.follow_ups.append(event)
    state.unanswered = event


@take_effect.register
def _follow_up_answered(event: e.FollowUpAnswered, state: State) -> None:
    state.unanswered = None
    if state.revisions and state.revisions[-1].event.feedback:
        state.revisions[-1].is_met = True  # whoever asked has been told what came of it
