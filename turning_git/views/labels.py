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
_BUILT_IN_RULES = {
    "every-item": "not every item passed",
    "missing-proof": "no test proves the change",
    "conflict-markers": "conflict markers are left in the code",
    "merges-cleanly": "the edits conflict with those of other items",
    "setup": "setup fails",
    "debate-closed": "the debate reached no valid decision",
    "ledger-written": "the editor wrote no valid ledger",
}


def standing_after(count: int, standing: Standing) -> str:
    """The words as they go after a number: "1 needs review", but "2 need review"."""
    return "need review" if standing == "REVIEW" and count != 1 else STANDING_WORDS[standing]


def status_phrase(status: Status) -> str:
    """What goes after a run's name, as in "has failed"."""
    verb = {"needs_review": "", "completed": "has ", "failed": "has ", "interrupted": "was "}
    return verb.get(status, "is ") + STATUS_WORDS[status]


def standing_phrase(standing: Standing) -> str:
    """What goes after an item's name, as in "was skipped"."""
    verb = {"REVIEW": "", "DONE": "", "PASS": "has ", "TODO": "is still "}
    return verb.get(standing, "was ") + STANDING_WORDS[standing]


def state_name(standing: Standing) -> str:
    """The value that `--state` takes, with what it means: "DONE (gave up)"."""
    return f"{standing} ({STANDING_WORDS[standing]})"


def built_in_failure(rule: str) -> str | None:
    """What it means that one of turning's own rules fails. None for a rule that the user wrote."""
    name, _, team = rule.partition(" in root/")
    words = _BUILT_IN_RULES.get(name)
    return words and words + (f" in root/{team}" if team else "")
