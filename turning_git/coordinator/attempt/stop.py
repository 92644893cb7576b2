"""What may follow an attempt with no result: a rest, the next item, a halt, or a person."""

from datetime import datetime, timedelta

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.results import Composed, Recorded, Stopped, failed_with
from turning_git.coordinator.budget import overspent
from turning_git.coordinator.context import RunContext
from turning_git.gates.broken import BrokenGate
from turning_git.gates.scene import CannotRun
from turning_git.record.events import ItemPutAside, RunHalted, RunWaiting, Stop
from turning_git.views.subjects import title
from turning_git.views.text import counted, listed

_LONGEST_BACKOFF = 15 * 60
_LONGEST_RATE_LIMIT = 7 * 24 * 3600
_ERRORS_OF_AN_ITEM = 2


def errors_in_a_row(attempt: Attempt) -> int:
    """A quest goes on from an item that errs, so there they are counted across the items."""
    return (attempt.state if attempt.assignment.item else attempt.progress).errors_in_a_row


async def back_off(attempt: Attempt, recorded: Recorded) -> Recorded:
    crash = failed_with(recorded, "crash")
    is_bad_request = attempt.assignment.item and crash and crash.retry_seconds == 0
    is_the_items_own = _put_aside(attempt, recorded) or is_bad_request
    if is_the_items_own and errors_in_a_row(attempt) <= _ERRORS_OF_AN_ITEM:
        return recorded  # nothing suggests that the next attempt would gain by waiting
    failure, limits = failed_with(recorded, "rate_limit"), attempt.state.definition.limits
    limited = failure is not None
    progress, throttle = attempt.progress, attempt.throttle
    errors = progress.attempts - progress.tries if limited else errors_in_a_row(attempt)
    seconds = limits.backoff_seconds * 2 ** min(max(errors - 1, 0), 20)
    seconds = min(seconds, max(_LONGEST_BACKOFF, limits.backoff_seconds))
    if failure:
        seconds = min(max(failure.retry_seconds or seconds, 1), _LONGEST_RATE_LIMIT)
        if not attempt.state.member:  # the others in a group may well use other accounts
            throttle.hold_all(seconds)
    elif crash:
        seconds = max(seconds, min(crash.retry_seconds or 0, _LONGEST_BACKOFF))
    if (held := throttle.seconds_held) > seconds:  # by another job's rate limit
        seconds, limited = held, True
    until = datetime.now() + timedelta(seconds=seconds)
    cause = "rate limited" if limited else "backing off"
    whose = f" (item {attempt.assignment.turn})" if attempt.assignment.item and not limited else ""
    if attempt.state.member:
        whose = f" ({title(attempt.state, attempt.assignment.address)})"
    text = f"{cause}: waiting {seconds:g} s, until {until:%a %H:%M:%S}{whose}"
    attempt.workspace.journal.reporter.waiting(text, seconds)
    throttle.give_way()
    await throttle.rest(seconds)
    return recorded


async def halt(attempt: Attempt, recorded: Recorded) -> Stopped:
    _put_aside(attempt, recorded)
    error, who = recorded.error, title(attempt.state, attempt.assignment.address)
    if isinstance(error, CannotRun):
        hint = f"{error.hint}, then `turning resume`"
        return Stopped(RunHalted(reason="gate", detail=str(error), hint=hint), recorded)
    if error and error.kind == "login":
        cause = f"{who} cannot use its account: {error.detail}"
        hint = (
            f"log in to {attempt.assignment.agent.harness} or set its key; or, if the account has "
            "run out, add credit or raise its spend cap; then `turning resume`"
        )
        return Stopped(RunHalted(reason="login", detail=cause, hint=hint), recorded)
    if error and error.kind == "unknown_model":
        cause = f"the model of {who} is unknown, or closed to this account: {error.detail}"
        fork = f"turning fork {attempt.state.run} --at {attempt.state.next_turn - 1}"
        how = f"with `{fork} --agent {attempt.assignment.address}=NAME`"
        how = (
            "in the quest's file and run `turning scan --update`"
            if attempt.assignment.item
            else how
        )
        hint = f"name another {how}, or get access and `turning resume`"
        return Stopped(RunHalted(reason="unknown_model", detail=cause, hint=hint), recorded)
    if error and error.kind == "budget":
        cause = f"by its own count, {who} has spent what was left of the budget: {error.detail}"
        hint = f"carry on with `turning resume {attempt.state.run} --max-usd N`"
        by_its_count = RunHalted(reason="budget", detail=cause, hint=hint)
        return Stopped(overspent(attempt.state) or by_its_count, recorded)
    detail = error.detail if error else "turn.md asked for it"
    cause = f"{errors_in_a_row(attempt)} errors in a row; the last was from {who}: {detail}"
    hint = (
        f"see `turning show {attempt.assignment.turn}`, fix the cause, then `turning resume`; "
        "or take this turn yourself with `turning submit`"
    )
    return Stopped(RunHalted(reason="breaker", detail=cause, hint=hint), recorded)


def stop_short(context: RunContext) -> Stop | None:
    """Why a quest cannot have its verdict, although this loop has no item left to take."""
    state = context.state
    left = state.turns_total - state.turns_done
    if context.sample is not None and left > len(state.held_back):
        taken = counted(len(context.sample), "item")
        return RunWaiting(reason="sample", detail=f"stopped after {taken}, with {left:,} to do")
    if not state.put_aside:
        return None
    ids = [each.item for each in state.put_aside.values()]
    return RunHalted(
        reason="put_aside",
        detail=f"errors left {counted(len(ids), 'item')} unanswered: {listed(ids, most=5)}",
        hint="`turning loop` tries again, `turning retry --state TODO --agent NAME` chooses "
        "another agent, and `turning reject --item ID` drops an item",
    )


def _put_aside(attempt: Attempt, recorded: Recorded) -> bool:
    """An item that keeps erring may be the cause, and must not keep the others from their turn."""
    state, progress, item = attempt.state, attempt.progress, attempt.assignment.item
    failure, cause = failed_with(recorded, "crash", "timeout"), None
    if failure and progress.errors_in_a_row >= _ERRORS_OF_AN_ITEM:
        cause = failure.detail
    elif isinstance(recorded.error, BrokenGate) and state.settled[0] != state.code:
        cause = str(recorded.error)  # its unjudged edits would bar the `sync` that mends the gate
    if item is None or cause is None:
        return False
    event = ItemPutAside(turn=attempt.assignment.turn, item=item.id, cause=cause)
    kept = progress.code_before if state.mode.holds_edits else state.code
    attempt.workspace.record_files(event, attempt.workspace.inspect(), kept)
    return True


async def wait_for_person(attempt: Attempt, prompt: Composed) -> Stopped:
    who = title(attempt.state, attempt.assignment.address)
    detail = f"turn {attempt.assignment.turn} is for a person ({who})"
    if attempt.state.member:
        path = attempt.workspace.worktree.path
        attempt.workspace.journal.reporter.note(f"the code for {who} is in {path}")
    return Stopped(RunWaiting(reason="human", detail=detail))
