"""The fourth step: making an attempt permanent."""

from time import monotonic

from msgspec.structs import replace

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.results import Collected, Judged, Recorded, error_in
from turning_git.gates.scene import CannotRun
from turning_git.language.tree import team_around
from turning_git.record.agents import Failure, Usage
from turning_git.record.critique import verdict_in_report
from turning_git.record.events import AttemptRecorded, Critique, Standing
from turning_git.record.format import layout
from turning_git.record.rules import Judgement


async def record_attempt(
    attempt: Attempt, result: Collected | Judged, *, if_failed: Standing
) -> Recorded:
    """The verdict is the judge's whichever step asks, so no turn.md can turn a FAIL into a PASS."""
    judged = result if isinstance(result, Judged) else Judged(result, Judgement("ERROR"))
    prompt, reply, found, kept = judged.collected
    workspace, state, progress = attempt.workspace, attempt.state, attempt.progress
    assignment, judgement, error = attempt.assignment, judged.judgement, error_in(judged)
    verdict = judgement.verdict
    standing = "TODO" if verdict == "ERROR" else if_failed if verdict == "FAIL" else verdict
    acceptance = judged.acceptance
    if not state.mode.keeps_code(state, judgement, standing):
        kept = progress.code_before
        acceptance = progress.acceptance_before if state.mode.checks_every_change else None
    checks = (*judgement.checks, *(judged.acceptance.checks if judged.acceptance else ()))
    session = reply.session if assignment.agent.memory != "none" and not error else None
    event = AttemptRecorded(
        turn=assignment.turn,
        attempt=progress.attempts + 1,
        address=assignment.address,
        item=assignment.item_id,
        driver="submit" if attempt.driver == "submit" else "loop",
        verdict=verdict,
        state=standing,
        root_cause=judgement.root_cause,
        facts=judgement.facts,
        passed=tuple(dict.fromkeys(check.rule for check in checks if not check.fired)),
        part=judged.part,
        acceptance=acceptance,
        critique=None if error else _critique(attempt, reply.text, kept),
        failure=_as_recorded(error),
        result=reply.text,
        saw=prompt.saw,
        session=session if state.mode.keeps_sessions else None,
        home=workspace.worktree.info.key if session else None,
        usage=reply.usage,
        meter=reply.meter if reply.meter != Usage() else attempt.session.meter,
        compacted=reply.compacted,
        seconds=round(monotonic() - attempt.began, 3),
    )
    attempt.throttle.began.pop(assignment.turn, None)
    texts = {"envelope.md": prompt.envelope, "log.txt": reply.log}
    attachments = {
        layout.attempt_file(event, progress.tries + 1, name): text.encode()
        for name, text in texts.items()
        if text
    }
    reported = attempt.reported
    if found:
        event = workspace.record_files(event, found, kept, attachments)
    else:
        event = await _record_without_files(attempt, event, attachments)
    reported.remove()
    return Recorded(event, error)


async def _record_without_files(
    attempt: Attempt, event: AttemptRecorded, attachments: dict[str, bytes]
) -> AttemptRecorded:
    journal, state = attempt.workspace.journal, attempt.state
    event = replace(event, unrecorded=state.unrecorded, agent_settings=state.agent_settings)
    if event.failure:  # no other job may begin before this one has had them rest or halt
        return journal.record(event, attachments)
    return await journal.record_together(event, attachments)


def _critique(attempt: Attempt, report: str, tree: str) -> Critique | None:
    definition = attempt.state.definition
    is_in_review = (
        team_around(attempt.state.team, attempt.assignment.address).address in definition.reviews
    )
    if is_in_review or not definition.critics_decide:
        return None
    verdict = verdict_in_report(report, by_critic=attempt.assignment.agent.role == "critic")
    return verdict and Critique(verdict, tree)


def _as_recorded(error: Failure | CannotRun | None) -> Failure | None:
    return Failure("gate", f"{error}\n{error.hint}") if isinstance(error, CannotRun) else error
