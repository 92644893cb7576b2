"""Taking up a run where it was left, however it was left."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

import psutil
from msgspec.structs import replace

from turning_git.coordinator.messages.intake import MessageIntake
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.trust import require_trust
from turning_git.coordinator.workspace.checks import CheckRunner, SetupFailed, redactor_for
from turning_git.coordinator.workspace.job_workspaces import clear_side_desks
from turning_git.coordinator.workspace.workspace import Desk
from turning_git.coordinator.writer.journal import Journal
from turning_git.coordinator.writer.lock import supervising
from turning_git.coordinator.writer.rebuild import rebuild_refs
from turning_git.record.events import AttemptInterrupted, UserEdit
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.info import (
    WorktreeInfo,
    choose_worktree,
    find_worktree,
    link_from_checkout,
    read_info,
    save_info,
)
from turning_git.store.checkouts.run_directory import RunDirectory
from turning_git.store.checkouts.snapshots import Snapshot
from turning_git.store.checkouts.worktree import Worktree
from turning_git.store.log import Log
from turning_git.system.settings import load_settings
from turning_git.views.text import one_line


@contextmanager
def open_desk(journal: Journal, *, trust: bool = False) -> Iterator[Desk]:
    """Stop what was left running, rebuild what is derived, and record what was cut off."""
    refs, state = journal.refs, journal.state
    require_trust(journal, granted=trust)
    with supervising(refs) as (supervisor, guard):
        died_ns = guard.last_holder_gone_ns
        rebuild_refs(journal)
        runner = CheckRunner(refs, state.definition, supervisor)
        worktree = _worktree(journal, runner)
        gone_ns = died_ns or _estimated_death_ns(worktree)
        worktree.catch_up(state.seq, state.code, died_ns)
        intake = MessageIntake(journal, worktree.path, runner.redactor, worktree.info.included)
        desk = Desk(journal, worktree, runner, intake)
        record_interruption(desk, gone_ns)
        if state.progress:
            desk.take_in()
        guard.forget_last_holder()
        yield desk


def record_interruption(desk: Desk, died_ns: int | None = None) -> None:
    state, now = desk.state, monotonic()
    clear_side_desks(desk)
    for started in list(state.in_flight.values()):
        found = desk.inspect()
        kept = found.snapshot.tree
        if state.definition.agents[started.address].access == "read":
            # Its own edits go, but those that a person has made since are kept.
            theirs = desk.worktree.changed_before(state.code, died_ns)
            kept = desk.worktree.reverted(kept, state.code, theirs)
        event = AttemptInterrupted(
            turn=started.turn,
            attempt=started.attempt,
            address=started.address,
            item=started.item,
            seconds=round(now - desk.throttle.began.get(started.turn, now), 3),
        )
        desk.record_files(event, found, kept)


def record_hand_edits(desk: Desk) -> None:
    found, state = desk.inspect(), desk.state
    if found.snapshot != Snapshot(state.code, state.unrecorded) or found.repairs.merged:
        desk.record_files(UserEdit(), found, found.snapshot.tree)
    else:
        desk.worktree.settle(state.seq, state.code)
    desk.take_in()


def discard_interrupted_work(desk: Desk) -> None:
    target = desk.state.code_before_interruption
    if target and target != desk.state.code:
        desk.record_files(UserEdit(discard=True), desk.inspect(), target)


def build_worktree(
    runner: CheckRunner,
    log: Log,
    info: WorktreeInfo,
    work: str,
    code: str,
    seq: int,
    reporter: Reporter,
) -> Worktree:
    refs = runner.refs
    info = WorktreeInfo(info.worktree, str(refs.repository.common_dir))
    save_info(refs, info)
    link_from_checkout(refs, info)
    checkout = Checkout(refs, info.path, "work")
    checkout.create(work, refs.work_ref)
    if runner.setup:
        reporter.note(f"setting up: {one_line(runner.setup)}")
    included = runner.add_extra_files(checkout)
    try:
        runner.set_up(checkout, work)
    except SetupFailed as error:
        if not seq:
            raise
        reporter.warn(str(error))  # the work may have broken it, and can only be mended here
    info = info.holding(checkout, included)
    worktree = Worktree.of(refs, info, log)
    worktree.begin(seq, code)
    save_info(refs, replace(info, ready=True))
    return worktree


def needs_desk(journal: Journal) -> bool:
    """Whether there may be work that the log does not have."""
    refs, work = journal.refs, journal.state.work
    return journal.run_directory is not None or refs.targets().get(refs.work_ref, work) != work


def _estimated_death_ns(worktree: Worktree) -> int:
    """For when the warden died too: just after the last beat, or else at the last boot."""
    return max(worktree.last_beat_ns() + 2 * 10**9, int(psutil.boot_time() * 10**9))


def _worktree(journal: Journal, runner: CheckRunner) -> Worktree:
    refs, state, reporter = journal.refs, journal.state, journal.reporter
    info = find_worktree(refs)
    if info and info.ready and info.path.is_dir():
        if not Checkout(refs, info.path, "work").is_linked() or info != read_info(refs.private):
            info = replace(info, common_dir=str(refs.repository.common_dir))
            save_info(refs, info)
        link_from_checkout(refs, info)
        runner.redactor = redactor_for(refs, info.included)
        worktree = Worktree.of(refs, info, journal.log)
        for note in worktree.repairer.relink():
            reporter.warn(note)
        return worktree
    info = info or choose_worktree(refs, load_settings(refs.repository.checkout).worktrees)
    reporter.note(f"rebuilding the worktree from the log, in {info.worktree}")
    worktree = build_worktree(
        runner, journal.log, info, state.work, state.code, state.seq, reporter
    )
    if (theirs := refs.targets()[refs.work_ref]) != state.work and refs.repository.is_ancestor(
        state.work, theirs
    ):
        worktree.adopt(theirs)
    journal.run_directory = RunDirectory(worktree.path)
    journal.run_directory.rebuild(journal.history)
    return worktree
