"""How a run ended, why it stopped or what it is doing, in one sentence."""

from turning_git.record import events as e
from turning_git.record.board import blocker_for_user
from turning_git.record.state import State, Status
from turning_git.views.feedback import users_checks
from turning_git.views.subjects import title, upcoming
from turning_git.views.text import counted, listed, one_line

_LONGEST_REASON = 300
_LONGEST_DOUBT = 160  # the list of loose ends has it whole


def outcome(state: State, status: Status) -> str:
    is_review = "root" in state.definition.reviews
    what = "quest" if state.mode.has_items else "review" if is_review else "run"
    sentence = f"The {what} {_predicate(state, status)}".removesuffix(".") + _landing(state)
    return sentence if sentence.endswith(("?", "!", "…")) else f"{sentence}."


def at_work(state: State) -> str:
    """The agents or items whose turns are under way, or else the one whose turn is next."""
    attempts = [attempt for _, attempt in sorted(state.in_flight.items())]
    names = [each.item or each.address for each in attempts] or [*filter(None, [upcoming(state)])]
    if state.mode.has_items and names:
        return f"item{'s' * (len(names) > 1)} {listed(names, most=8)}"
    return listed([title(state, address) for address in names], most=8)


def has_begun(state: State) -> bool:
    """Whether any turn is done, apart from the items that `scan` has settled."""
    return state.turns_done > state.standings["SKIPPED"] + state.standings["BLOCKED"]


def is_unblocked(state: State) -> bool:
    """Whether it stopped for a blocker that has been answered since."""
    return bool(state.stop and state.stop.reason == "blocker" and not blocker_for_user(state))


def _predicate(state: State, status: Status) -> str:
    done = _progress(state)
    if status == "cancelled":
        return f"was cancelled after {done}"
    if state.fleet and state.fleet.queued and not state.fleet.claim:
        return f"is waiting for a worker, with {done} done"
    if status == "running":
        who = at_work(state) if state.in_flight else None
        return f"is under way, with {done} done" + (f"; at work: {who}" if who else "")
    if status == "interrupted":
        return f"was interrupted after {done}, and nothing that was recorded is lost"
    if status in ("waiting", "halted") and state.stop:
        return _stop(state, state.stop)
    if status in ("completed", "failed", "needs_review") and state.ending:
        return _ending(state, state.ending)
    if state.turns_done == state.turns_total or state.schedule_over:
        return f"has not been judged yet, after {done}"
    return f"is ready to carry on, with {done} done" if has_begun(state) else "is ready to start"


def _progress(state: State) -> str:
    planned = counted(state.turns_total, "item" if state.mode.has_items else "turn")
    return (
        planned if state.turns_done == state.turns_total else f"{state.turns_done:,} of {planned}"
    )


def _stop(state: State, stop: e.Stop) -> str:
    detail = one_line(stop.detail, _LONGEST_REASON)
    if stop.reason == "paused":
        return f"is paused after {_progress(state)}"
    if stop.reason == "sample":
        return f"{detail}, so that you can look at this sample"
    if is_unblocked(state):
        return "can be resumed, now that its blocker has an answer"
    if isinstance(stop, e.RunWaiting):
        return f"is waiting for you: {detail}"
    return f"halted after {_progress(state)}: {detail}"


def _ending(state: State, ending: e.Ending) -> str:
    done, result = _progress(state), state.mode.result(state, ending.checks)
    if isinstance(ending, e.ReviewRequested) and state.mode.has_items and state.standings["REVIEW"]:
        return f"needs review after {done}: {result}"
    if isinstance(ending, e.ReviewRequested):
        first, others = one_line(ending.doubts[0].what, _LONGEST_DOUBT), len(ending.doubts) - 1
        more = f" (and {counted(others, 'more reason')})" if others else ""
        return f"needs review after {done}: {first}{more}"
    if isinstance(ending, e.RunFailed):
        return f"{'was rejected by the user' if ending.ruled else 'failed'} after {done}: {result}"
    how = "was approved by the user" if ending.ruled else "completed"
    has_result = state.mode.has_items or users_checks(ending.checks)
    return f"{how} after {done}" + (f": {result}" if has_result else "")


def _landing(state: State) -> str:
    if state.landed is None:
        return ""
    what = "its work" if state.has_landed else "an earlier version of its work"
    return f"; {what} landed on {one_line(state.landed.branch)} as {state.landed.commit[:12]}"
