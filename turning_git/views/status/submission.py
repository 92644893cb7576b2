"""What `submit` says of a turn that was taken by hand."""

from typing import NamedTuple

from turning_git.record.events import AttemptRecorded
from turning_git.record.rules import Judgement
from turning_git.record.state import State, Status
from turning_git.views.feedback import tally, test_lines
from turning_git.views.status.next_steps import next_steps, steps_text
from turning_git.views.status.outcome import at_work, outcome
from turning_git.views.status.verdicts import verdict_text, verdict_words
from turning_git.views.subjects import turn_of
from turning_git.views.text import counted


class Submitted(NamedTuple):
    event: AttemptRecorded
    checks_before: Judgement


def submission_text(state: State, status: Status, submitted: Submitted) -> str:
    """`state` is the run's after the turn. A failure's facts are left to `feedback`."""
    event = submitted.event
    is_kept = event.change and not event.set_aside
    files = (
        f", which changed {counted(event.change.count, 'file')}" if event.change and is_kept else ""
    )
    lines = [f"Recorded {turn_of(state, event)}{files}."]
    if event.verdict == "FAIL":
        tries = "It has no tries left" if event.state == "DONE" else "You can try again"
        lines.append(f"It {verdict_words(event.verdict, event.root_cause)}. {tries}.")
    elif event.verdict != "UNCHECKED":
        lines.append(verdict_text(event.judgement, state.run))
    parts = ["\n".join(lines), _effect_on_checks(state, submitted)]
    if state.ending or state.stop:
        parts += [outcome(state, status), steps_text(next_steps(state, status))]
    elif event.verdict != "FAIL" and (who := at_work(state)):
        parts.append(f"Next is {who}. `turning next {state.run}` prints that turn's prompt.")
    return "\n\n".join(filter(None, parts))


def _effect_on_checks(state: State, submitted: Submitted) -> str:
    before, after = submitted.checks_before, submitted.event.acceptance
    if not (after and after.checks):
        is_checked = before.checks and state.mode.checks_every_change
        return (
            f"The checks were not run again. As before, {tally(before.checks)}."
            if is_checked
            else ""
        )
    was, now = tally(before.checks), tally(after.checks)
    if was == now:
        lines = [f"As before this turn, {now}."]
    else:
        lines = [f"Before this turn: {was}.", f"Now: {now}."]
    faults = [verdict_text(after, state.run)] if after.facts else []
    return "\n".join([*lines, *test_lines(after.checks), *faults])
