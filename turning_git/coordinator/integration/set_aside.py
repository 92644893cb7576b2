"""Bringing back an item's edits from the patch that they were set aside in."""

from turning_git.coordinator.integration.reopened import edited_tree
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.coordinator.writer.journal import Journal
from turning_git.record.state import Edits
from turning_git.store.merges import Merge, merge


def with_set_aside(journal: Journal, edits: Edits | None, code: str) -> Merge:
    if edits is None or edits.patch is None:
        return Merge(code)
    return merge(journal.log, edits.before, code, edited_tree(journal, edits))


def restore_draft(workspace: Workspace, draft: Edits | None) -> None:
    """An attempt goes on from the item's last one. If that conflicts, it starts from the code."""
    merged = with_set_aside(workspace.journal, draft, workspace.code)
    if merged.tree != workspace.code and not merged.conflicts:
        workspace.worktree.show(merged.tree)
