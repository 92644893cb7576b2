"""The words that people read for the values that the record and JSON hold."""

from turning_git.record.events import Standing
from turning_git.record.rules import Verdict
from turning_git.record.state import Status

STANDING_WORDS: dict[Standing, str] = {
    "TODO": "to do",
    "PASS": "passed",
    "REVIEW": "needs review",
    "SKIPPED": "skipped",
    "BLOCKED": "blocked",
    "UNCHECKED": "not checked",
    "DONE": "gave up",
}
VERDICT_WORDS: dict[Verdict, str] = {
    "PASS": "passed",
    "FAIL": "failed",
    "REVIEW": "needs review",
    "SKIPPED": "skipped",
    "BLOCKED": "blocked",
    "UNCHECKED": "not checked",
    "ERROR": "error",
}
STATUS_WORDS: dict[Status, str] = {
    "ready": "ready",
    "running": "running",
    "interrupted": "interrupted",
    "waiting": "waiting",
    "halted": "halted",
    "needs_review": "needs review",
    "completed": "completed",
    "failed": "failed",
    "cancelled": "cancelled",
}


def standing_after(count: int, standing: Standing) -> str:
    """The words as they go after a number: "1 needs review", but "2 need review"."""
    return "need review" if standing == "REVIEW" and count != 1 else STANDING_WORDS[standing]
