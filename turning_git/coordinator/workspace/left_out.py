"""Keeping in the record what a worktree's own commits hold and the code does not."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from turning_git.coordinator.writer.journal import Journal
from turning_git.record.events import CodeEvent, LeftOut
from turning_git.record.format import layout
from turning_git.store.checkouts.left_out import Unshown, holds_all, holds_patch
from turning_git.store.checkouts.worktree import Worktree
from turning_git.store.objects.database import MissingObject
from turning_git.store.objects.trees import Difference, Tree
from turning_git.views.notices.left_out import left_out_text
from turning_git.views.redaction import Redactor

C = TypeVar("C", bound=CodeEvent)

_FILES_IN_EVENT = 40


def with_left_out(
    event: C, found: Sequence[Unshown], journal: Journal, worktree: Worktree, redactor: Redactor
) -> tuple[C, dict[str, bytes]]:
    """The event with `left_out` and `taken_in`, and the patches that go with it."""
    state, objects = journal.state.seen_by(event.concerns), journal.log.objects
    agent = state.definition.agents.get(event.actor or "")
    is_rejected = bool(event.set_aside or (agent and agent.access == "read"))
    left_out, patches = [], {}
    for number, (commit, subject, changes) in enumerate(found, 1):
        undoing = (Difference(path, new, old) for path, old, new in changes)
        before, after = (Tree(objects).apply(each).write() for each in (undoing, changes))
        name, patch = layout.commit_patch(event, number), worktree.patch(before, after)
        if len(patch) <= layout.LARGEST_FILE:
            patches[name] = patch
        kept = LeftOut(
            commit=commit,
            subject=redactor.text(subject),
            files=tuple(redactor.text(change.path) for change in changes[:_FILES_IN_EVENT]),
            count=len(changes),
            before=before,
            after=after,
            patch=name if name in patches else None,
            rejected=is_rejected,
        )
        journal.reporter.warn(left_out_text(kept))
        left_out.append(kept)
    taken_in = tuple(
        commit
        for commit, earlier in state.left_out.items()
        if event.change and _is_held(earlier, event.change.tree, journal, worktree)
    )
    return replace(event, left_out=tuple(left_out), taken_in=taken_in), patches


def _is_held(left_out: LeftOut, code: str, journal: Journal, worktree: Worktree) -> bool:
    try:
        return holds_all(journal.log.objects, code, left_out.before, left_out.after)
    except MissingObject:  # after a gc, or in another clone
        patch = journal.history.read(left_out.patch) if left_out.patch else None
        return patch is not None and holds_patch(worktree.checkout, journal.log, code, patch)
