"""What may follow an attempt that gave no result: a rest, a halt, or a wait for a person."""

from datetime import datetime, timedelta

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.results import Composed, Recorded, Stopped, failed_with
from turning_git.coordinator.budget import overspent
from turning_git.gates.scene import CannotRun
from turning_git.record.events import RunHalted, RunWaiting
from turning_git.views.subjects import title

_LONGEST_BACKOFF = 15 * 60
_LONGEST_RATE_LIMIT = 7 * 24 * 3600


async def back_off(attempt: Attempt, recorded: Recorded) -> Recorded:
    failure, limits = failed_with(recorded, "rate_limit"), attempt.state.definition.limits
    limited = failure is not None
    progress, throttle = attempt.progress, attempt.throttle
    errors = progress.attempts - progress.tries if limited else progress.errors_in_a_row
    seconds = limits.backoff_seconds * 2 ** min(max(errors - 1, 0), 20)
    seconds = min(seconds, max(_LONGEST_BACKOFF, limits.backoff_seconds))
    if failure:
        seconds = min(max(failure.retry_seconds or seconds, 1), _LONGEST_RATE_LIMIT)
        if not attempt.state.member:  # the others in a group may well use other accounts
            throttle.hold_all(seconds)
    elif crash := failed_with(recorded, "crash"):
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
        hint = (
            f"name another with `{fork} --agent {attempt.assignment.address}=NAME`, "
            "or get access and `turning resume`"
        )
        return Stopped(RunHalted(reason="unknown_model", detail=cause, hint=hint), recorded)
    if error and error.kind == "budget":
        cause = f"by its own count, {who} has spent what was left of the budget: {error.detail}"
        hint = f"carry on with `turning resume {attempt.state.run} --max-usd N`"
        by_its_count = RunHalted(reason="budget", detail=cause, hint=hint)
        return Stopped(overspent(attempt.state) or by_its_count, recorded)
    detail = error.detail if error else "turn.md asked for it"
    cause = f"{attempt.progress.errors_in_a_row} errors in a row; the last, from {who}: {detail}"
    hint = (
        f"see `turning show {attempt.assignment.turn}`, fix the cause, then `turning resume`; "
        "or take this turn yourself with `turning submit`"
    )
    return Stopped(RunHalted(reason="breaker", detail=cause, hint=hint), recorded)


async def wait_for_person(attempt: Attempt, prompt: Composed) -> Stopped:
    who = title(attempt.state, attempt.assignment.address)
    detail = f"turn {attempt.assignment.turn} is for a person, {who}"
    if attempt.state.member:
        path = attempt.workspace.worktree.path
        attempt.workspace.journal.reporter.note(f"the code for {who} is in {path}")
    return Stopped(RunWaiting(reason="human", detail=detail))
