"""What the steps of an attempt return. Each step takes the result of the one before it."""

from typing import NamedTuple

from turning_git.agents.protocol import Reply
from turning_git.coordinator.workspace.workspace import Inspection
from turning_git.gates.scene import CannotRun
from turning_git.record.agents import Failure, Trouble
from turning_git.record.events import AttemptRecorded, Stop
from turning_git.record.rules import Judgement, Verdict


class Composed(NamedTuple):
    envelope: str
    saw: int
    """The `seq` that it was composed at."""


class Generated(NamedTuple):
    prompt: Composed
    reply: Reply


class Collected(NamedTuple):
    prompt: Composed
    reply: Reply
    found: Inspection | None
    """None if the attempt has nothing to do with files."""
    offered: str
    """The tree that the attempt puts forward."""


class Judged(NamedTuple):
    collected: Collected
    judgement: Judgement
    acceptance: Judgement | None = None
    part: tuple[str, ...] = ()
    gate_fault: CannotRun | None = None


class Recorded(NamedTuple):
    event: AttemptRecorded
    error: Failure | CannotRun | None


class Stopped(NamedTuple):
    stop: Stop
    """For the driver to record, once no other attempt is under way."""
    recorded: Recorded | None = None


StepResult = Composed | Generated | Collected | Judged | Recorded | Stopped | None


def error_in(result: StepResult) -> Failure | CannotRun | None:
    """Why there is no verdict: the agent failed, or the gate could not run."""
    match result:
        case Generated() | Collected():
            return result.reply.failure
        case Judged():
            return result.gate_fault or result.collected.reply.failure
        case Recorded():
            return result.error
    return None


def failed_with(result: StepResult, *kinds: Trouble) -> Failure | None:
    error = error_in(result)
    return error if isinstance(error, Failure) and error.kind in kinds else None


def verdict_in(result: StepResult) -> Verdict | None:
    if isinstance(result, Recorded):
        return result.event.verdict
    return result.judgement.verdict if isinstance(result, Judged) else None


def stop_in(result: StepResult) -> Stop | None:
    return result.stop if isinstance(result, Stopped) else None
