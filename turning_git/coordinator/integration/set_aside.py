"""Bringing back an item's edits from the patch that they were set aside in."""

from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.coordinator.writer.journal import Journal
from turning_git.record.events import DamagedRecord
from turning_git.record.state import Edits
from turning_git.store.merges import Merge, merge
from turning_git.store.patches import patched


def with_set_aside(journal: Journal, edits: Edits | None, code: str) -> Merge:
    if edits is None or edits.patch is None:
        return Merge(code)
    journal.log.packs.write()
    edited = patched(journal.refs.repository, edits.before, journal.log.read(edits.patch))
    if edited is None:
        raise DamagedRecord(f"{edits.patch} does not fit the code that it was made from")
    return merge(journal.log, edits.before, code, edited)


def restore_draft(workspace: Workspace, draft: Edits | None) -> None:
    """An attempt goes on from the item's last one. If that conflicts, it starts from the code."""
    merged = with_set_aside(workspace.journal, draft, workspace.code)
    if merged.tree != workspace.code and not merged.conflicts:
        workspace.worktree.show(merged.tree)
