"""One attempt in full."""

from dataclasses import dataclass
from typing import Any

import msgspec

from turning_git.record.events import AttemptRecorded, Ruling
from turning_git.record.state import State
from turning_git.views.status.verdicts import verdict_text
from turning_git.views.subjects import turn_of
from turning_git.views.usage import attempt_usage


@dataclass(frozen=True)
class ShownAttempt:
    event: AttemptRecorded
    prompt: str
    log: str
    diff: str
    set_aside: str

    @property
    def set_aside_text(self) -> str:
        """For reading after the diff, which it does not repeat."""
        if self.set_aside and self.set_aside == self.diff:
            return "All of this change was set aside, so it is not in the code."
        return self.set_aside


def attempt_data(attempt: ShownAttempt) -> dict[str, Any]:
    texts = {"prompt": attempt.prompt, "log": attempt.log, "diff": attempt.diff}
    return {**msgspec.to_builtins(attempt.event), **texts, "patch": attempt.set_aside}


def ruling_on(state: State, event: AttemptRecorded) -> Ruling | None:
    """A ruling is on an item's last attempt."""
    outcome = state.outcomes.get(event.turn)
    return outcome.ruling if outcome and outcome.attempts == event.attempt else None


def ruling_sections(event: Ruling) -> dict[str, str]:
    what = "the run" if event.turn is None else "this item"
    said = f"The user {'approved' if event.approved else 'rejected'} {what}.\n{event.note}"
    return {"Ruling": said, "The user's answer": event.answer or ""}


def attempt_text(state: State, attempt: ShownAttempt) -> str:
    event = attempt.event
    verdict = verdict_text(event.judgement, state.run)
    if event.verdict == "UNCHECKED":
        verdict = "No rule judges this turn by itself."
    sections = {
        "Prompt": attempt.prompt,
        "Result": event.result,
        "Verdict": f"{verdict} {event.failure.detail}" if event.failure else verdict,
        "Log": attempt.log if event.failure else "",
        "The checks after this turn": verdict_text(event.acceptance, state.run)
        if event.acceptance
        else "",
        "Notes": "\n".join(event.notes),
        "Spent": attempt_usage(event.usage),
        "Diff": attempt.diff,
        "Set aside": attempt.set_aside_text,
        **(ruling_sections(ruling) if (ruling := ruling_on(state, event)) else {}),
    }
    parts = [f"──── {name}\n{text.rstrip()}" for name, text in sections.items() if text.strip()]
    return "\n\n".join([f"════ {turn_of(state, event)}, attempt {event.attempt}", *parts])
