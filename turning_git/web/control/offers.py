"""The actions that apply to a run as it stands. The page has a button for each."""

from collections.abc import Iterator

from turning_git.coordinator.orders.approve import awaits_a_person
from turning_git.coordinator.runs import RecordedRun
from turning_git.record.board import blocker_for_user
from turning_git.record.events import USER
from turning_git.record.state import State
from turning_git.views.text import excerpt, plain

_LONGEST_QUESTION = 4000

Offer = dict[str, object]


def offers(run: RecordedRun) -> Iterator[Offer]:
    """The one that is most likely to be wanted comes first."""
    state, status = run.state, run.status
    if status == "cancelled":
        return
    is_stopped = not run.was_live
    if waiting := state.standings["REVIEW"] if state.mode.has_items else 0:
        yield {"action": "review", "count": waiting}
    yield from _questions(state)
    # A member of an open group has code of its own, which is not the tree that the page shows.
    is_my_turn = awaits_a_person(state) and not state.group
    is_judged = status == "needs_review" and not state.edited_since_verdict and not waiting
    if is_stopped and (is_my_turn or is_judged):
        yield {"action": "approve", "is_turn": is_my_turn}
        yield {"action": "reject", "is_turn": is_my_turn}
    if is_stopped and _has_more_to_do(run):
        takes_jobs = state.mode.has_items and not state.fleet and not state.ending
        limit = _limit(state) if is_out_of_budget(state) else None
        yield {"action": "resume", "takes_jobs": takes_jobs, "limit": limit}
    is_team = not state.mode.has_items and "root" not in state.definition.reviews
    if is_stopped and state.ending and is_team:
        yield {"action": "revise", "limit": _limit(state)}
    if not state.ending:
        yield {"action": "steer"}
    if status == "running":
        yield {"action": "pause"}
    if status != "completed":
        yield {"action": "cancel"}


def is_out_of_budget(state: State) -> bool:
    return bool(state.stop and state.stop.reason == "budget")


def _questions(state: State) -> Iterator[Offer]:
    for id_, request in state.open_requests.items():
        if request.owner == USER:
            question = plain(excerpt(request.message.body, _LONGEST_QUESTION))
            yield {"action": "answer", "request": id_, "question": question}


def _has_more_to_do(run: RecordedRun) -> bool:
    state = run.state
    if state.has_passed or (state.stop and state.stop.reason == "human" and awaits_a_person(state)):
        return state.edited_since_verdict or run.has_stray_edits
    return bool(state.ending) or not blocker_for_user(state)


def _limit(state: State) -> dict[str, object] | None:
    if state.cap_reached is None:
        return None
    name, used, _ = state.cap_reached
    return {"name": name, "used": round(used, 4)}
