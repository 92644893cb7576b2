"""Taking up a run where it was left, however it was left."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from time import monotonic

import psutil
from msgspec.structs import replace

from turning_git.coordinator.attempt.reported import ReportedFile
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.trust import require_trust
from turning_git.coordinator.workspace.checks import CheckRunner
from turning_git.coordinator.workspace.job_workspaces import clear_job_workspaces
from turning_git.coordinator.workspace.main_worktree import open_worktree
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.coordinator.writer.journal import Journal
from turning_git.coordinator.writer.rebuild import rebuild_refs
from turning_git.record.events import AttemptInterrupted, UserEdit
from turning_git.record.groups import open_members
from turning_git.store.checkouts.snapshots import Snapshot
from turning_git.store.checkouts.worktree import Worktree
from turning_git.system.processes.orphan_guard import OrphanGuard
from turning_git.system.sandbox.unmountable import restore_after_kill, restored_text


@contextmanager
def open_context(journal: Journal, *, trust: bool = False) -> Iterator[RunContext]:
    """Stop what was left running, rebuild what is derived, and record what was cut off."""
    refs, state = journal.refs, journal.state
    require_trust(journal, granted=trust)
    with closing(OrphanGuard(refs.private)) as guard:
        died_ns = guard.last_holder_gone_ns
        if state.definition.sandbox and (restored := restore_after_kill()):
            journal.reporter.warn(restored_text(restored))
        rebuild_refs(journal)
        runner = CheckRunner(refs, state.definition, guard)
        worktree = open_worktree(journal, runner)
        gone_ns = died_ns or _estimated_death_ns(worktree)
        worktree.catch_up(state.seq, state.code, died_ns)
        context = RunContext(journal, guard, Workspace(journal, worktree, runner))
        if state.in_flight:
            context.main.users_checkout.recall(min(a.seq for a in state.in_flight.values()))
        members = [context.members.find(member, died_ns) for member in open_members(state)]
        record_interruption(context, gone_ns)
        for workspace in filter(None, members):
            workspace.take_in()
        if state.progress:
            context.main.take_in()
        guard.forget_last_holder()
        yield context


def record_interruption(context: RunContext, died_ns: int | None = None) -> None:
    state, main, now = context.state, context.main, monotonic()
    clear_job_workspaces(main, context.jobs)
    for started in list(state.in_flight.values()):
        file = ReportedFile(context.journal.refs, started)
        reported = file.read()
        event = AttemptInterrupted(
            turn=started.turn,
            attempt=started.attempt,
            address=started.address,
            item=started.item,
            usage=reported.usage,
            meter=reported.meter,
            compacted=reported.compacted,
            seconds=round(now - context.throttle.began.get(started.turn, now), 3),
        )
        actor = state.seen_by(started.address)
        if workspace := context.members.in_use.get(actor.member) if actor.member else main:
            _record_cut_off_work(workspace, event, died_ns)
        else:  # the member's workspace is on another machine, or has been deleted
            context.journal.record(replace(event, agent_settings=actor.agent_settings))
        file.remove()


def _record_cut_off_work(
    workspace: Workspace, event: AttemptInterrupted, died_ns: int | None
) -> None:
    state, found = workspace.state, workspace.inspect()
    kept = found.snapshot.tree
    if state.definition.agents[event.address].access == "read":
        # Its own edits go, but those that a person has made since are kept.
        theirs = workspace.worktree.changed_before(state.code, died_ns)
        kept = workspace.worktree.reverted(kept, state.code, theirs)
    workspace.record_files(event, found, kept)


def record_hand_edits(workspace: Workspace) -> None:
    found, state = workspace.inspect(), workspace.state
    is_edited = found.snapshot != Snapshot(state.code, state.unrecorded)
    is_edited |= workspace.has_unrecorded_settings(found.snapshot.tree)
    if is_edited or found.repairs.merged or found.unshown:
        workspace.record_files(UserEdit(member=state.member), found, found.snapshot.tree)
    else:
        workspace.settle()
    workspace.take_in()


def discard_interrupted_work(workspace: Workspace) -> None:
    target = workspace.state.code_before_interruption
    if target and target != workspace.state.code:
        workspace.record_files(
            UserEdit(discard=True, member=workspace.state.member), workspace.inspect(), target
        )


def may_have_unrecorded_work(journal: Journal) -> bool:
    """Whether there may be work that the log does not have."""
    refs, work = journal.refs, journal.state.work
    return journal.run_directory is not None or refs.targets().get(refs.work_ref, work) != work


def _estimated_death_ns(worktree: Worktree) -> int:
    """For when the orphan guard died too: just after the last beat, or else at the last boot."""
    return max(worktree.last_beat_ns() + 2 * 10**9, int(psutil.boot_time() * 10**9))
