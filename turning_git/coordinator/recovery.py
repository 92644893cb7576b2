"""Taking up a run where it was left, however it was left."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

import psutil
from msgspec.structs import replace

from turning_git.coordinator.messages.intake import Mailroom
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.trust import require_trust
from turning_git.coordinator.workspace.checks import Bench, SetupFailed, redactor_for
from turning_git.coordinator.workspace.job_workspaces import clear_side_desks
from turning_git.coordinator.workspace.workspace import Desk
from turning_git.coordinator.writer.journal import Journal
from turning_git.coordinator.writer.lock import supervising
from turning_git.coordinator.writer.rebuild import rebuild_refs
from turning_git.record.events import AttemptInterrupted, UserEdit
from turning_git.store.checkouts import info as homes
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.info import Home
from turning_git.store.checkouts.run_directory import RunDirectory
from turning_git.store.checkouts.snapshots import Snapshot
from turning_git.store.checkouts.worktree import Worktree
from turning_git.store.log import Log
from turning_git.system.settings import load_settings
from turning_git.views.text import one_line


@contextmanager
def open_desk(journal: Journal, *, trust: bool = False) -> Iterator[Desk]:
    """Stop what was left running, rebuild what is derived, and record what was cut off."""
    place, state = journal.place, journal.state
    require_trust(journal, granted=trust)
    with supervising(place) as (supervisor, warden):
        died_ns = warden.last_holder_gone_ns
        rebuild_refs(journal)
        bench = Bench(place, state.definition, supervisor)
        worktree = _worktree(journal, bench)
        gone_ns = died_ns or _estimated_death_ns(worktree)
        worktree.catch_up(state.seq, state.code, died_ns)
        mailroom = Mailroom(journal, worktree.path, bench.redactor, worktree.home.included)
        desk = Desk(journal, worktree, bench, mailroom)
        record_interruption(desk, gone_ns)
        if state.progress:
            desk.take_in()
        warden.forget_last_holder()
        yield desk


def record_interruption(desk: Desk, died_ns: int | None = None) -> None:
    state, now = desk.state, monotonic()
    clear_side_desks(desk)
    for started in list(state.in_flight.values()):
        findings = desk.inspect()
        kept = findings.snapshot.tree
        if state.definition.agents[started.address].access == "read":
            # Its own edits go, but those that a person has made since are kept.
            theirs = desk.worktree.changed_before(state.code, died_ns)
            kept = desk.worktree.reverted(kept, state.code, theirs)
        event = AttemptInterrupted(
            turn=started.turn,
            attempt=started.attempt,
            address=started.address,
            item=started.item,
            seconds=round(now - desk.pace.began.get(started.turn, now), 3),
        )
        desk.record_files(event, findings, kept)


def record_hand_edits(desk: Desk) -> None:
    findings, state = desk.inspect(), desk.state
    if findings.snapshot != Snapshot(state.code, state.unrecorded) or findings.repairs.merged:
        desk.record_files(UserEdit(), findings, findings.snapshot.tree)
    else:
        desk.worktree.settle(state.seq, state.code)
    desk.take_in()


def discard_interrupted_work(desk: Desk) -> None:
    target = desk.state.code_before_interruption
    if target and target != desk.state.code:
        desk.record_files(UserEdit(discard=True), desk.inspect(), target)


def build_worktree(
    bench: Bench, log: Log, home: Home, work: str, code: str, seq: int, reporter: Reporter
) -> Worktree:
    place = bench.place
    home = Home(home.worktree, str(place.repository.common_dir))
    homes.save_home(place, home)
    homes.link_from_checkout(place, home)
    checkout = Checkout(place, home.path, "work")
    checkout.create(work, place.work_ref)
    if bench.setup:
        reporter.note(f"setting up: {one_line(bench.setup)}")
    included = bench.furnish(checkout)
    try:
        bench.set_up(checkout, work)
    except SetupFailed as error:
        if not seq:
            raise
        reporter.warn(str(error))  # the work may have broken it, and can only be mended here
    home = home.holding(checkout, included)
    worktree = Worktree.of(place, home, log)
    worktree.begin(seq, code)
    homes.save_home(place, replace(home, ready=True))
    return worktree


def needs_desk(journal: Journal) -> bool:
    """Whether there may be work that the log does not have."""
    place, work = journal.place, journal.state.work
    return journal.run_directory is not None or place.refs().get(place.work_ref, work) != work


def _estimated_death_ns(worktree: Worktree) -> int:
    """For when the warden died too: just after the last beat, or else at the last boot."""
    return max(worktree.last_beat_ns() + 2 * 10**9, int(psutil.boot_time() * 10**9))


def _worktree(journal: Journal, bench: Bench) -> Worktree:
    place, state, reporter = journal.place, journal.state, journal.reporter
    home = homes.find_home(place)
    if home and home.ready and home.path.is_dir():
        if not Checkout(place, home.path, "work").is_linked() or home != homes.read_home(
            place.private
        ):
            home = replace(home, common_dir=str(place.repository.common_dir))
            homes.save_home(place, home)
        homes.link_from_checkout(place, home)
        bench.redactor = redactor_for(place, home.included)
        worktree = Worktree.of(place, home, journal.log)
        for note in worktree.repairer.relink():
            reporter.warn(note)
        return worktree
    home = home or homes.choose_home(place, load_settings(place.repository.checkout).worktrees)
    reporter.note(f"rebuilding the worktree from the log, in {home.worktree}")
    worktree = build_worktree(bench, journal.log, home, state.work, state.code, state.seq, reporter)
    if (theirs := place.refs()[place.work_ref]) != state.work and place.repository.is_ancestor(
        state.work, theirs
    ):
        worktree.adopt(theirs)
    journal.run_directory = RunDirectory(worktree.path)
    journal.run_directory.rebuild(journal.history)
    return worktree
