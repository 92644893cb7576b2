"""The steps and conditions that turn.md may name.

Runs freeze their turn.md, so a name here can never be taken away.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from turning_git.coordinator.attempt import compose, generate, record, stop
from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.results import StepResult, error_in, failed_with, verdict_in
from turning_git.coordinator.integration.items import judge_on_newest_code
from turning_git.gates.scene import CannotRun
from turning_git.record.agents import Trouble


@dataclass(frozen=True)
class Step:
    """An attempt moves through stages. Each step starts from certain ones and leads to another."""

    run: Callable[[Attempt, Any], Awaitable[StepResult]]
    """turn.md is refused unless each step gets a result of the type that it takes."""
    after: tuple[str, ...]
    leads_to: str


START, FINISHED = "begun", ("shown", "recorded", "stopped")
_for_good = partial(record.record_attempt, if_failed="DONE")
_for_retry = partial(record.record_attempt, if_failed="TODO")

STEPS = {
    "compose": Step(compose.compose, (START, "composed"), "composed"),
    "show the envelope": Step(compose.show, ("composed",), "shown"),
    "reconstruct the session": Step(compose.reconstruct, ("composed", "generated"), START),
    "wait for the person": Step(stop.wait_for_person, ("composed",), "stopped"),
    "generate": Step(generate.generate, ("composed",), "generated"),
    "read the submission": Step(generate.read_submission, ("composed",), "generated"),
    "collect": Step(generate.collect, ("generated",), "collected"),
    "judge": Step(judge_on_newest_code, ("collected", "judged"), "judged"),
    "lock": Step(_for_good, ("judged",), "recorded"),
    "record as done": Step(_for_good, ("judged",), "recorded"),
    "record the failure": Step(_for_retry, ("judged",), "recorded"),
    "record the error": Step(_for_retry, ("without a result",), "recorded"),
    "back off": Step(stop.back_off, ("recorded",), "recorded"),
    "halt": Step(stop.halt, ("recorded",), "stopped"),
}
READ_ONLY_STEPS = ("compose", "show the envelope")

DRIVER_CONDITIONS = {f"the driver is {driver}": driver for driver in ("loop", "next", "submit")}
NO_RESULT = "there is no result"
_FOR_A_PERSON: tuple[Trouble, ...] = ("login", "unknown_model", "budget")


Condition = Callable[[Attempt, StepResult], object]


def _verdict_is(verdict: str) -> Condition:
    return lambda _, result: verdict_in(result) == verdict


def _driver_is(driver: str) -> Condition:
    return lambda attempt, _: attempt.driver == driver


CONDITIONS: dict[str, Condition] = {
    **{words: _driver_is(driver) for words, driver in DRIVER_CONDITIONS.items()},
    **{f"the verdict is {v.lower()}": _verdict_is(v) for v in ("PASS", "REVIEW", "FAIL")},
    "the agent is a person": lambda a, _: a.assignment.agent.harness == "human",
    "the session cannot be resumed": lambda a, r: a.held and compose.why_session_is_lost(a, r),
    NO_RESULT: lambda _, r: error_in(r),
    "tries are left": lambda a, _: a.progress.tries_used + 1 < a.state.definition.limits.tries,
    "a person must act": lambda _, r: (
        isinstance(error_in(r), CannotRun) or failed_with(r, *_FOR_A_PERSON)
    ),
    "the agent is rate limited": lambda _, r: failed_with(r, "rate_limit"),
    "the breaker has tripped": lambda a, _: (
        stop.errors_in_a_row(a) >= a.state.definition.limits.breaker
    ),
}
