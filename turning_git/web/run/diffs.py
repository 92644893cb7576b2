"""The diffs that a page shows, and how a long one is cut so that every file keeps a share."""

import re

from turning_git.commands.attempt_diff import candidate_diff
from turning_git.coordinator.runs import RecordedRun
from turning_git.record.events import CodeEvent, Joined
from turning_git.record.format import layout
from turning_git.store.quoted_names import with_readable_names
from turning_git.views.text import counted

_FILE = re.compile(r"^(?=diff --git )", re.MULTILINE)
_MOST_FILES = 300


def whole_change(run: RecordedRun) -> str:
    """Between the same two commits as `turning diff`."""
    return _between(run, run.state.diff_start or run.refs.repository.git.text("mktree"), run.tip)


def event_change(run: RecordedRun, event: CodeEvent) -> str:
    commit = run.commit_of(event.seq)
    members = _recorded(run, layout.member_work(event.seq))
    return members or (_between(run, f"{commit}^", commit) if event.change else "")


def set_aside(run: RecordedRun, event: CodeEvent) -> str:
    return _recorded(run, layout.patch(event))


def candidates_changes(run: RecordedRun, join: Joined) -> dict[str, str]:
    """By address, of those that changed any code."""
    with run.history() as history:
        diffs = {c.address: candidate_diff(run, history, join, c.address) for c in join.ranking}
    return {address: diff.decode(errors="replace") for address, diff in diffs.items() if diff}


def _between(run: RecordedRun, old: str, new: str) -> str:
    patch = run.refs.repository.git.patch("-M", old, new, "--", layout.CODE_ALONE)
    return patch.decode(errors="replace")


def _recorded(run: RecordedRun, path: str) -> str:
    with run.history() as history:
        return with_readable_names(history.read(path) or b"").decode(errors="replace")


def totals(diff: str) -> dict[str, int]:
    files = _FILE.split(diff)[1:]
    hunks = [text.partition("\n@@")[2] for text in files]
    added, removed = (sum(text.count(f"\n{mark}") for text in hunks) for mark in "+-")
    return {"files": len(files), "added": added, "removed": removed}


def shortened(diff: str, room: int) -> tuple[str, str]:
    """About `room` characters of it, and a sentence on what is left out."""
    every = list(filter(None, _FILE.split(diff)))
    files, cut = every[:_MOST_FILES], 0
    smallest_first = sorted(range(len(files)), key=lambda number: len(files[number]))
    for done, number in enumerate(smallest_first):
        share = room // (len(files) - done)
        if len(files[number]) > share:
            files[number], cut = _beginning(files[number], share), cut + 1
        room -= len(files[number])
    missing = [
        f"the end of {counted(cut, 'long file')}" * bool(cut),
        counted(len(every) - len(files), "more file") * (len(every) > len(files)),
    ]
    remark = f"This leaves out {' and '.join(filter(None, missing))}." * any(missing)
    return "".join(files), remark


def _beginning(text: str, length: int) -> str:
    kept = text[: max(text.rfind("\n", 0, length), text.find("\n")) + 1]
    rest = text.count("\n", len(kept))
    return f"{kept}[... {counted(rest, 'more line')} left out ...]\n"
