"""The second step: getting a result from an agent or a person, and collecting what they left."""

import uuid
from dataclasses import replace
from functools import partial
from pathlib import Path

from turning_git.agents.protocol import Reply, Request
from turning_git.agents.registry import harness_for
from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.record import layout
from turning_git.record.events import AttemptStarted
from turning_git.system.processes.clip import clipped


async def generate(attempt: Attempt) -> None:
    desk, assignment, session = attempt.desk, attempt.assignment, attempt.session
    outbox = _begin(attempt)
    history = _history(attempt) if assignment.agent.memory == "replayed" else []
    request = Request(
        agent=assignment.agent,
        prompt=attempt.envelope,
        session=session.id,
        meter=session.meter,
        history=lambda: history,
        worktree=desk.worktree.path,
        outbox=outbox,
        env=desk.runner.environment(desk.worktree.path) | _variables(attempt, outbox),
        seconds=attempt.state.definition.limits.attempt_seconds,
        supervisor=desk.runner.supervisor,
        show=partial(_show, attempt),
    )
    harness = harness_for(assignment.agent.harness)
    _keep(attempt, await desk.in_background(lambda: harness.generate(request)))


async def read_submission(attempt: Attempt) -> None:
    _begin(attempt)
    _keep(attempt, Reply(text=clipped(attempt.submission)))


async def collect(attempt: Attempt) -> None:
    desk = attempt.desk
    attempt.found = desk.inspect()
    desk.take_in()
    if not attempt.reply.failure:
        desk.intake.take_reply(attempt.assignment.address, attempt.reply.text)


def _begin(attempt: Attempt) -> Path:
    assignment, desk = attempt.assignment, attempt.desk
    if assignment.turn not in attempt.state.in_flight:
        started = AttemptStarted(
            turn=assignment.turn,
            attempt=attempt.progress.attempts + 1,
            address=assignment.address,
            item=assignment.item_id,
        )
        desk.journal.record(started)
        desk.throttle.began[assignment.turn] = attempt.began
    return desk.intake.begin_attempt(assignment.address, assignment.turn)


def _show(attempt: Attempt, line: str) -> None:
    whose = f"item {attempt.assignment.turn}: " if len(attempt.state.in_flight) > 1 else ""
    attempt.desk.reporter.activity(whose + attempt.desk.runner.redactor.text(line))


def _keep(attempt: Attempt, reply: Reply) -> None:
    redactor = attempt.desk.runner.redactor
    text, log, failure = redactor.within((reply.text, reply.log, reply.failure))
    attempt.reply = replace(reply, text=text, log=log, failure=failure)


def _history(attempt: Attempt) -> list[tuple[str, str]]:
    address, history = attempt.assignment.address, attempt.desk.journal.history

    def read(turn: int, tries: int, name: str) -> str:
        return (history.read(layout.try_file(address, turn, tries, name)) or b"").decode()

    return [(read(*at, "envelope.md"), read(*at, "result.md")) for at in attempt.session.exchanges]


def _variables(attempt: Attempt, outbox: Path) -> dict[str, str]:
    assignment, state = attempt.assignment, attempt.state
    number = attempt.progress.attempts + 1
    generation = attempt.session.reconstructions if assignment.agent.memory != "none" else 0
    life = generation if assignment.keeps_session else f"{assignment.turn}.{number}"
    variables = {
        "TURNING_ADDRESS": assignment.address,
        "TURNING_TURN": assignment.turn,
        "TURNING_ATTEMPT": number,
        "TURNING_SESSION": uuid.uuid5(uuid.UUID(state.started.id), f"{assignment.address} {life}"),
        "TURNING_RUN_DIR": attempt.desk.worktree.run_directory,
        "TURNING_OUTBOX": outbox,
        "TURNING_ITEM": assignment.item_id,
    }
    return {name: str(value) for name, value in variables.items() if value is not None}
