"""Deleting a run's worktree, or the whole run."""

from collections.abc import Collection
from contextlib import closing, suppress

from turning_git.coordinator import recovery
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.writer.journal import Journal
from turning_git.coordinator.writer.lock import open_journal, take_lock
from turning_git.errors import Refused
from turning_git.record.events import DamagedRecord
from turning_git.record.state import State
from turning_git.store.checkouts.checkout import remove as remove_path
from turning_git.store.checkouts.info import delete_checkouts
from turning_git.store.objects.database import Objects
from turning_git.store.objects.packs import Packs
from turning_git.store.objects.refs import RefWriter
from turning_git.store.repository import RunRefs
from turning_git.views.text import listed


def remove(refs: RunRefs, reporter: Reporter, *, purge: bool, force: bool) -> None:
    try:
        with open_journal(take_lock(refs), reporter, offline=purge) as journal:
            _record_last_edits(journal, purge=purge, force=force)
            journal.log.tidy()
            erase(refs) if purge else delete_checkouts(refs)
    except DamagedRecord:
        if not (purge and force):
            raise
        erase(refs)


def erase(refs: RunRefs, keep: Collection[str] = ()) -> None:
    """Everything but the objects, which are git's to collect."""
    repository = refs.repository
    delete_checkouts(refs)
    with closing(RefWriter(refs)) as writer, closing(Objects(repository)) as objects:
        ours = repository.refs(f"refs/heads/turning/{refs.run}/", refs.tag_prefix)
        if ours:
            writer.clear_stale_locks()
            writer.force(dict.fromkeys(ours))
        Packs(refs, objects).tidy()
    for path in refs.private.iterdir():
        if path.name not in keep:
            remove_path(path)
    with suppress(OSError):
        refs.private.rmdir()
        refs.private.parent.rmdir()


def _record_last_edits(journal: Journal, *, purge: bool, force: bool) -> None:
    state = journal.state
    if recovery.may_have_unrecorded_work(journal):
        with recovery.open_context(journal) as context:
            for workspace in context.lasting:
                recovery.record_hand_edits(workspace)
        if state.unrecorded and not force:
            raise Refused(
                f"the worktree has work that git does not: {listed(state.unrecorded)}",
                hint=f"move it out of {context.main.worktree.path}, or add --force to lose it",
            )
    if purge and not force and has_unlanded_work(journal.refs, state):
        raise Refused(
            f"run {state.run!r} has work that is on none of your branches",
            hint="`turning land` it first, or add --force to lose it",
        )
    if purge:
        journal.log.require_not_checked_out(journal.refs.work_ref)


def has_unlanded_work(refs: RunRefs, state: State) -> bool:
    if (landed := state.landed) and state.has_landed:
        pull = state.pull_request
        is_merged = pull and (pull.state, pull.commit) == ("merged", landed.commit)
        return not (is_merged or refs.repository.is_on_a_branch(landed.commit))
    return any(each.code != state.base.tree for each in state.with_members())
