"""The steps and conditions that turn.md may name. Their order is turn.md's alone."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from turning_git.coordinator.attempt import compose, generate, judge, record, stop
from turning_git.coordinator.attempt.attempt import Attempt


@dataclass(frozen=True)
class Step:
    """An attempt moves through stages. Each step starts from certain ones and leads to another."""

    run: Callable[[Attempt], Awaitable[None]]
    after: tuple[str, ...]
    leads_to: str


START, FINISHED = "begun", ("shown", "recorded", "stopped")

STEPS = {
    "compose": Step(compose.compose, (START, "composed"), "composed"),
    "show the envelope": Step(compose.show, ("composed",), "shown"),
    "reconstruct the session": Step(compose.reconstruct, ("composed", "generated"), START),
    "wait for the person": Step(stop.wait_for_person, ("composed",), "stopped"),
    "generate": Step(generate.generate, ("composed",), "generated"),
    "read the submission": Step(generate.read_submission, ("composed",), "generated"),
    "collect": Step(generate.collect, ("generated",), "collected"),
    "judge": Step(judge.judge, ("collected", "judged"), "judged"),
    "lock": Step(record.record_for_good, ("judged",), "recorded"),
    "record as done": Step(record.record_for_good, ("judged",), "recorded"),
    "record the failure": Step(record.record_for_retry, ("judged",), "recorded"),
    "record the error": Step(record.record_for_retry, ("without a result",), "recorded"),
    "back off": Step(stop.back_off, ("recorded",), "recorded"),
    "halt": Step(stop.halt, ("recorded",), "stopped"),
}
READ_ONLY_STEPS = ("compose", "show the envelope")

DRIVER_CONDITIONS = {f"the driver is {driver}": driver for driver in ("loop", "next", "submit")}
NO_RESULT = "there is no result"


def _failed_with(*kinds: str) -> Callable[[Attempt], bool]:
    return lambda a: a.reply.failure is not None and a.reply.failure.kind in kinds


def _verdict_is(verdict: str) -> Callable[[Attempt], bool]:
    return lambda a: a.judgement is not None and a.judgement.verdict == verdict


def _driver_is(driver: str) -> Callable[[Attempt], bool]:
    return lambda a: a.driver == driver


CONDITIONS: dict[str, Callable[[Attempt], bool]] = {
    **{words: _driver_is(driver) for words, driver in DRIVER_CONDITIONS.items()},
    **{f"the verdict is {v.lower()}": _verdict_is(v) for v in ("PASS", "REVIEW", "FAIL")},
    "the agent is a person": lambda a: a.assignment.agent.harness == "human",
    "the session cannot be resumed": lambda a: bool(a.held and compose.why_session_is_lost(a)),
    NO_RESULT: lambda a: a.reply.failure is not None,
    "tries are left": lambda a: a.progress.tries + 1 < a.state.definition.limits.tries,
    "a person must act": _failed_with("login", "gate"),
    "the agent is rate limited": _failed_with("rate_limit"),
    "the breaker has tripped": lambda a: (
        a.progress.errors_in_a_row >= a.state.definition.limits.breaker
    ),
}
