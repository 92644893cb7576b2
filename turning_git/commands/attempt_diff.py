"""What one attempt or candidate changed, whether its edits were kept, rolled back or set aside."""

from functools import lru_cache
from typing import NamedTuple

from turning_git.coordinator.runs import RecordedRun
from turning_git.modes.registry import mode_of
from turning_git.record import fold
from turning_git.record.events import AttemptRecorded, CodeEvent, Joined
from turning_git.record.format import layout
from turning_git.store.history import History
from turning_git.store.patches import PatchedCommit, patch_between
from turning_git.store.repository import RunRefs


class _Files(NamedTuple):
    """The code as of one event, with patches of the record on top. A clone has no more of it."""

    seq: int
    patches: tuple[str, ...] = ()

    def plus(self, patch: str | None) -> "_Files":
        return _Files(self.seq, (*self.patches, patch)) if patch else self


def attempt_diff(run: RecordedRun, history: History, event: AttemptRecorded) -> bytes:
    """If its edits were kept, this is how the code changed."""
    if event.set_aside or (event.edits_on and not event.change):
        return _unkept_edits(run, history, event)
    if members := history.read(layout.member_work(event.seq)):
        return members
    commit, git = run.commit_of(event.seq), run.refs.repository.git
    return git.patch(f"{commit}^", commit, "--", layout.CODE_ALONE) if event.change else b""


def candidate_diff(run: RecordedRun, history: History, join: Joined, address: str) -> bytes:
    """From the code with which its `best` group began. No branch has the code of one that lost."""
    return _between(run, history, *_found_and_left(run.refs, run.tip)[join.seq, address]) or b""


def _unkept_edits(run: RecordedRun, history: History, event: AttemptRecorded) -> bytes:
    """The event's own change is the rollback, and its patch holds the earlier attempts' too."""
    found, left = _found_and_left(run.refs, run.tip)[event.seq, event.address]
    patch = history.read(layout.patch(event)) or b""
    if left in (found, found.plus(layout.patch(event))):
        return patch
    between = _between(run, history, found, left)
    # Earlier edits that conflict with the code were not brought back, so this attempt made all.
    return patch if between is None else between


def _between(run: RecordedRun, history: History, found: _Files, left: _Files) -> bytes | None:
    old, new = (
        PatchedCommit(run.commit_of(files.seq), [history.read(p) or b"" for p in files.patches])
        for files in (found, left)
    )
    return patch_between(run.refs.repository, old, new, layout.CODE_ALONE)


@lru_cache(maxsize=1)  # a page asks for one attempt after another
def _found_and_left(refs: RunRefs, tip: str) -> dict[tuple[int, str], tuple[_Files, _Files]]:
    """The files as each attempt or candidate found and left them, by `seq` and address."""
    events = RecordedRun(refs, tip, was_live=False).events()
    state = fold.begin(next(events), mode_of)
    trees, sides = {state.code: _Files(1)}, {}
    for event in events:
        actor = state.seen_by(event.concerns)
        before = actor.code
        if isinstance(event, CodeEvent) and event.change:
            in_group = trees[before].plus(layout.member_work(event.seq))
            trees.setdefault(event.change.tree, in_group if actor.member else _Files(event.seq))
        if isinstance(event, AttemptRecorded):
            start = trees[event.edits_on or before]
            draft = actor.progress_of(event.turn).draft if event.edits_on else None
            kept = trees[event.change.tree] if event.change else start
            patch = layout.patch(event) if event.set_aside else None
            found = start.plus(draft.patch if draft else None)
            sides[event.seq, event.address] = found, kept.plus(patch)
        for candidate in event.ranking if isinstance(event, Joined) else ():
            sides[event.seq, candidate.address] = trees[before], trees[candidate.tree]
        fold.apply(state, event)
    return sides
