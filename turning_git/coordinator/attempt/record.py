"""The fourth step: making an attempt permanent."""

from time import monotonic

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.record import layout
from turning_git.record.agents import Usage
from turning_git.record.events import AttemptRecorded, Standing
from turning_git.record.rules import Judgement


async def record_for_retry(attempt: Attempt) -> None:
    _record(attempt, if_failed="TODO")


async def record_for_good(attempt: Attempt) -> None:
    _record(attempt, if_failed="DONE")


def _record(attempt: Attempt, *, if_failed: Standing) -> None:
    """The verdict is the judge's whichever step asks, so no turn.md can turn a FAIL into a PASS."""
    assert attempt.found
    desk, state, reply, progress = attempt.desk, attempt.state, attempt.reply, attempt.progress
    assignment = attempt.assignment
    judgement = Judgement("ERROR") if reply.failure else attempt.judgement
    assert judgement
    verdict = judgement.verdict
    standing = "TODO" if verdict == "ERROR" else if_failed if verdict == "FAIL" else verdict
    kept, acceptance = attempt.offered, attempt.acceptance
    if not desk.mode.keeps_code(state, judgement, standing):
        kept = progress.code_before
        acceptance = progress.acceptance_before if desk.mode.checks_every_change else None
    checks = (*judgement.checks, *(attempt.acceptance.checks if attempt.acceptance else ()))
    session = reply.session if assignment.agent.memory != "none" and not reply.failure else None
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
        part=attempt.part,
        acceptance=acceptance,
        failure=reply.failure,
        result=reply.text,
        saw=attempt.saw,
        session=session if assignment.keeps_session else None,
        home=desk.worktree.info.key if session else None,
        usage=reply.usage,
        meter=reply.meter if reply.meter != Usage() else attempt.session.meter,
        seconds=round(monotonic() - attempt.began, 3),
    )
    desk.throttle.began.pop(assignment.turn, None)
    texts = {"envelope.md": attempt.envelope, "log.txt": reply.log}
    attachments = {
        layout.attempt_file(event, progress.tries + 1, name): text.encode()
        for name, text in texts.items()
        if text
    }
    attempt.recorded = desk.record_files(
        event, attempt.found, kept, attachments, lambda e: desk.mode.follow_ups(state, e)
    )
