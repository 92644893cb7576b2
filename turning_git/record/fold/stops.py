"""The effects of a run's stopping, ending and being taken up."""

from turning_git.record import events as e
from turning_git.record.fold.shared import note_judgement, take_effect
from turning_git.record.state import (
    Fleet,
    State,
    Status,
)

_ENDINGS: dict[type[e.Ending], Status] = {
    e.RunCompleted: "completed",
    e.RunFailed: "failed",
    e.ReviewRequested: "needs_review",
}


@take_effect.register
def _stopped(event: e.RunWaiting | e.RunHalted, state: State) -> None:
    state.status, state.stop = "waiting" if isinstance(event, e.RunWaiting) else "halted", event
    state.errors_in_a_row = 0
    state.held_back.clear()


@take_effect.register
def _schedule_over(event: e.ScheduleExhausted | e.ScheduleStopped, state: State) -> None:
    state.status, state.stop, state.schedule_over = "ready", None, True
    state.stuck = isinstance(event, e.ScheduleStopped) and event.stuck


@take_effect.register
def _ended(event: e.Ending, state: State) -> None:
    state.status, state.stop, state.ending = _ENDINGS[type(event)], None, event
    note_judgement(event.judgement, event.tree, state)


@take_effect.register
def _round_judged(event: e.RoundJudged, state: State) -> None:
    note_judgement(event.judgement, event.tree, state)
    state.judged_after, state.round_doubts = state.turns_done, event.doubts


@take_effect.register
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


@take_effect.register
def _cancelled(event: e.RunCancelled, state: State) -> None:
    state.status, state.stop, state.cancellation = "cancelled", None, event
