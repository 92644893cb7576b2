"""The second step: getting a result from an agent or a person, and collecting what they left."""

import uuid
from dataclasses import replace
from functools import partial
from pathlib import Path

from turning_git.agents.prices import priced
from turning_git.agents.protocol import Reply, Request
from turning_git.agents.registry import harness_for
from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.results import Collected, Composed, Generated
from turning_git.coordinator.integration.set_aside import restore_draft
from turning_git.gates.runner import reads_files
from turning_git.record.answer_schemas import schema_to_enforce
from turning_git.record.events import AttemptStarted
from turning_git.record.format import layout
from turning_git.system.processes.clip import clipped
from turning_git.views.prompts.system import system_prompt
from turning_git.views.subjects import title


async def generate(attempt: Attempt, prompt: Composed) -> Generated:
    workspace, assignment, session = attempt.workspace, attempt.assignment, attempt.session
    outbox = await _begin(attempt)
    restore_draft(workspace, attempt.progress.draft)
    history = _history(attempt) if assignment.agent.memory == "replayed" else []
    reported = attempt.reported
    # In a team, a reply also carries messages, which a schema would leave no room for.
    is_only_an_answer = assignment.agent.takes_schema and attempt.state.mode.has_items
    runner = workspace.runner
    env = (
        runner.environment(workspace.worktree.path)
        if assignment.agent.has_tools
        else runner.inherited  # it runs none of the worktree's code
    )

    def report(so_far: Reply) -> Reply:
        so_far = replace(so_far, usage=priced(assignment.agent, so_far.usage))
        reported.write(so_far)
        return so_far

    request = Request(
        agent=assignment.agent,
        prompt=prompt.envelope,
        session=session.id,
        meter=session.meter,
        history=lambda: history,
        worktree=workspace.worktree.path,
        outbox=outbox,
        env=env | _variables(attempt, outbox),
        seconds=attempt.state.definition.limits.attempt_seconds,
        supervisor=runner.supervisor_for(assignment.agent, workspace.worktree.path, outbox),
        show=partial(_show, attempt),
        system_prompt=system_prompt(attempt.state, assignment.address),
        usd_left=attempt.state.usd_left,
        report=report,
        schema=schema_to_enforce(assignment.rules) if is_only_an_answer else None,
    )
    harness = harness_for(assignment.agent.harness)
    # The last report is for an attempt that is cut off while it is being judged.
    reply = await workspace.run_agent(assignment.agent, lambda: report(harness.generate(request)))
    return Generated(prompt, _redacted(attempt, reply))


async def read_submission(attempt: Attempt, prompt: Composed) -> Generated:
    await _begin(attempt)
    return Generated(prompt, _redacted(attempt, Reply(text=clipped(attempt.submission))))


async def collect(attempt: Attempt, generated: Generated) -> Collected:
    workspace, (prompt, reply) = attempt.workspace, generated
    found = workspace.inspect() if _concerns_files(attempt) else None
    workspace.take_in()
    if not reply.failure:
        workspace.intake.take_reply(attempt.assignment.address, reply.text)
    may_edit = attempt.assignment.agent.access != "read"
    offered = found.snapshot.tree if found and may_edit else workspace.code
    return Collected(prompt, reply, found, offered)


def _concerns_files(attempt: Attempt) -> bool:
    """Not so for an item whose agent can write none, and whose rules read only the answer."""
    assignment = attempt.assignment
    if assignment.item is None or attempt.driver != "loop" or assignment.agent.has_tools:
        return True
    # A worktree that has been deleted must be mended, lest that be recorded as a person's edit.
    return reads_files(assignment.rules) or not (attempt.workspace.worktree.path / ".git").exists()


async def _begin(attempt: Attempt) -> Path:
    assignment, workspace = attempt.assignment, attempt.workspace
    outbox = workspace.intake.begin_attempt(assignment.address, assignment.turn)
    if assignment.turn not in attempt.state.in_flight:
        started = AttemptStarted(
            turn=assignment.turn,
            attempt=attempt.progress.attempts + 1,
            address=assignment.address,
            item=assignment.item_id,
            new_session=_begins_session(attempt),
            apart=workspace.is_apart,
        )
        attempt.throttle.began[assignment.turn] = attempt.began
        await workspace.journal.record_together(started)
    return outbox


def _show(attempt: Attempt, line: str) -> None:
    state, assignment = attempt.state, attempt.assignment
    who = f"item {assignment.turn}" if assignment.item else title(state, assignment.address)
    whose = f"{who}: " if state.member or len(state.in_flight) > 1 else ""
    attempt.workspace.journal.reporter.activity(
        whose + attempt.workspace.runner.redactor.text(line)
    )


def _redacted(attempt: Attempt, reply: Reply) -> Reply:
    redactor = attempt.workspace.runner.redactor
    text, log, failure = redactor.within((reply.text, reply.log, reply.failure))
    return replace(reply, text=text, log=log, failure=failure)


def _history(attempt: Attempt) -> list[tuple[str, str]]:
    address, history = attempt.assignment.address, attempt.workspace.journal.history

    def read(turn: int, tries: int, name: str) -> str:
        return (history.read(layout.try_file(address, turn, tries, name)) or b"").decode()

    return [(read(*at, "envelope.md"), read(*at, "result.md")) for at in attempt.session.exchanges]


def _begins_session(attempt: Attempt) -> bool:
    remembers = attempt.state.mode.keeps_sessions and attempt.assignment.agent.memory != "none"
    return remembers and attempt.driver == "loop" and attempt.session.id is None


def _session_id(attempt: Attempt) -> uuid.UUID:
    """It lasts as long as the session. An attempt that was cut off may have used up its id."""
    assignment, state, session = attempt.assignment, attempt.state, attempt.session
    if not state.mode.keeps_sessions:
        life = f"{assignment.turn}.{state.in_flight[assignment.turn].seq}"
    elif assignment.agent.memory == "none":
        life = "0"
    else:
        life = f"{session.reconstructions}" + (f" {session.began}" if session.began else "")
    return uuid.uuid5(uuid.UUID(state.started.id), f"{assignment.address} {life}")


def _variables(attempt: Attempt, outbox: Path) -> dict[str, str]:
    assignment = attempt.assignment
    variables = {
        "TURNING_ADDRESS": assignment.address,
        "TURNING_TURN": assignment.turn,
        "TURNING_ATTEMPT": attempt.progress.attempts + 1,
        "TURNING_SESSION": _session_id(attempt),
        "TURNING_RUN_DIR": attempt.workspace.worktree.run_directory,
        "TURNING_OUTBOX": outbox,
        "TURNING_ITEM": assignment.item_id,
    }
    return {name: str(value) for name, value in variables.items() if value is not None}
