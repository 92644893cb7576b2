"""Giving a run to a fleet: its log goes to the remote, and says that a worker is wanted."""

from turning_git.commands.start.options import Options, budget_with
from turning_git.coordinator import recovery
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.writer.lock import open_journal, take_lock
from turning_git.coordinator.writer.rebuild import rebuild_refs
from turning_git.errors import OperationalError, TurningError
from turning_git.fleet.clone.claim import has_work
from turning_git.fleet.clone.fetch import join
from turning_git.fleet.clone.lease import Superseded
from turning_git.fleet.orders.relay import clear_pauses
from turning_git.record.events import LimitsChanged, RunQueued
from turning_git.record.state import Fleet
from turning_git.store.checkouts.info import delete_checkouts
from turning_git.store.remote import shared_runs
from turning_git.store.remote.remote import Remote
from turning_git.store.repository import RunRefs, is_run_name


def runs_on(remote: Remote) -> dict[str, str]:
    """The tip of each run's log there."""
    found = remote.refs("refs/heads/turning/*/log").items()
    tips = {ref.removeprefix("refs/heads/turning/").removesuffix("/log"): t for ref, t in found}
    return {name: tip for name, tip in tips.items() if is_run_name(name)}


def hand_over(
    refs: RunRefs, remote: Remote, temporal: str, budgets: Options, reporter: Reporter
) -> Fleet | None:
    """Returns None if the run has nothing left to do. Doing this twice is harmless."""
    _publish(refs, remote)
    lock = take_lock(refs)
    with open_journal(lock, reporter, even_if_queued=True) as journal:
        state = journal.state
        budget = budget_with(state.budget, budgets)
        if shared_runs.is_queued(refs):
            if budget != state.budget:
                hint = f"`turning pause {refs.run}` first"
                raise TurningError("a run's limits cannot change while it is going", hint=hint)
            return state.fleet
        rebuild_refs(journal)
        if recovery.may_have_unrecorded_work(journal):
            with recovery.open_context(journal) as context:
                recovery.record_hand_edits(context.main)
        if not has_work(state):
            return None
        if budget != state.budget:
            journal.add(LimitsChanged(budget=budget))
        clear_pauses(refs, remote)
        journal.record(RunQueued(temporal=temporal))
        assert state.fleet
        if not state.unrecorded and state.fleet.last_worker != shared_runs.worker_name(
            refs.repository
        ):
            delete_checkouts(refs)
        return state.fleet


def _publish(refs: RunRefs, remote: Remote) -> None:
    ours, theirs = refs.tip(), remote.tip(refs.log_ref)
    if theirs is None:
        if not remote.swap(refs.log_ref, None, ours):
            raise Superseded(refs.run)
        shared_runs.remember_remote(refs, remote)
        return
    remote.fetch(refs.log_ref)
    if not shared_runs.are_in_line(refs, ours, theirs):
        raise OperationalError(
            f"{remote.address} has another run named {refs.run!r}, or another history of it",
            hint=f"`turning fork {refs.run} --at TURN --name NEW` gives yours a new name",
        )
    join(refs, remote, theirs)
