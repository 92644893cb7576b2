"""What a scan has changed in a quest."""

from dataclasses import dataclass, field

from turning_git.views.text import counted, listed


@dataclass
class Rejudged:
    answers: int = 0
    reopened: list[str] = field(default_factory=list)
    to_review: list[str] = field(default_factory=list)
    passed: list[str] = field(default_factory=list)
    """Those that had not passed before."""


@dataclass
class Changes:
    """Its fields are those of `changes` in `scan --update --json`."""

    added: int = 0
    task: bool = False
    manual: bool = False
    agents: dict[str, str] = field(default_factory=dict)
    """By the file's key, the agent that it now stands for."""
    rules_added: list[str] = field(default_factory=list)
    rules_changed: list[str] = field(default_factory=list)
    rules_removed: list[str] = field(default_factory=list)
    corrected: list[str] = field(default_factory=list)
    screened: list[str] = field(default_factory=list)
    """Known items that the gate now skips or blocks."""
    admitted: list[str] = field(default_factory=list)
    """Those that it no longer does."""
    rejudged: Rejudged | None = None


def change_lines(changes: Changes) -> list[str]:
    lines = [f"the {part} has changed" for part in ("task", "manual") if getattr(changes, part)]
    lines += [f"`{key}` is now {title}" for key, title in changes.agents.items()]
    rules = {
        "added": changes.rules_added,
        "changed": changes.rules_changed,
        "removed": changes.rules_removed,
    }
    lines += [f"{how} {_named(names, 'rule')}" for how, names in rules.items() if names]
    lines += [f"added {counted(changes.added, 'item')}"] if changes.added else []
    items = {
        "corrected, and to be done afresh": changes.corrected,
        "now skipped or blocked": changes.screened,
        "no longer skipped or blocked": changes.admitted,
    }
    lines += [_named(ids, "item", f" {how}") for how, ids in items.items() if ids]
    lines = lines or ["nothing has changed"]
    return lines + (rejudged_lines(changes.rejudged) if changes.rejudged else [])


def rejudged_lines(again: Rejudged) -> list[str]:
    moved = {
        "now failing, and to be done again": again.reopened,
        "sent to review": again.to_review,
        "now passing": again.passed,
    }
    lines = [f"judged {counted(again.answers, 'answer')} again, with no call to a model"]
    return lines + [f"  {_named(ids, 'item', f' {how}')}" for how, ids in moved.items() if ids]


def _named(names: list[str], noun: str, how: str = "") -> str:
    return f"{counted(len(names), noun)}{how}: {listed(names, most=8)}"
