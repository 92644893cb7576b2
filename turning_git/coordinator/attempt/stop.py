"""What may follow an attempt that gave no result: a rest, a halt, or a wait for a person."""

from datetime import datetime, timedelta

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.record.events import RunHalted, RunWaiting
from turning_git.views.subjects import title

_LONGEST_BACKOFF = 15 * 60
_LONGEST_RATE_LIMIT = 7 * 24 * 3600


async def back_off(attempt: Attempt) -> None:
    failure, limits = attempt.reply.failure, attempt.state.definition.limits
    limited = failure is not None and failure.kind == "rate_limit"
    progress, throttle = attempt.progress, attempt.desk.throttle
    errors = progress.attempts - progress.tries if limited else progress.errors_in_a_row
    seconds = limits.backoff_seconds * 2 ** min(max(errors - 1, 0), 20)
    seconds = min(seconds, max(_LONGEST_BACKOFF, limits.backoff_seconds))
    if failure and limited:
        seconds = min(max(failure.retry_seconds or seconds, 1), _LONGEST_RATE_LIMIT)
        throttle.hold_all(seconds)
    if (held := throttle.seconds_held) > seconds:  # by another job's rate limit
        seconds, limited = held, True
    until = datetime.now() + timedelta(seconds=seconds)
    cause = "rate limited" if limited else "backing off"
    whose = f" (item {attempt.assignment.turn})" if attempt.state.items and not limited else ""
    text = f"{cause}: waiting {seconds:g} s, until {until:%a %H:%M:%S}{whose}"
    attempt.desk.reporter.waiting(text, seconds)
    await throttle.rest(seconds)


async def halt(attempt: Attempt) -> None:
    state, failure = attempt.state, attempt.reply.failure
    who = title(state, attempt.assignment.address)
    detail = failure.detail if failure else "turn.md asked for it"
    if failure and failure.kind == "login":
        hint = f"log in to {attempt.assignment.agent.harness} or set its key, then `turning resume`"
        event = RunHalted(reason="login", detail=f"{who} cannot log in: {detail}", hint=hint)
    elif failure and failure.kind == "gate":
        cause, _, hint = detail.rpartition("\n")
        event = RunHalted(reason="gate", detail=cause, hint=f"{hint}, then `turning resume`")
    else:
        errors = attempt.progress.errors_in_a_row
        cause = f"{errors} errors in a row; the last, from {who}: {detail}"
        hint = (
            f"see `turning show {attempt.assignment.turn}`, fix the cause, then `turning resume`; "
            "or take this turn yourself with `turning submit`"
        )
        event = RunHalted(reason="breaker", detail=cause, hint=hint)
    attempt.stop = event


async def wait_for_person(attempt: Attempt) -> None:
    who = title(attempt.state, attempt.assignment.address)
    detail = f"turn {attempt.assignment.turn} is for a person, {who}"
    attempt.stop = RunWaiting(reason="human", detail=detail)
