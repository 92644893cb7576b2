"""Taking a shared run before driving it. The push of the claim shuts the last holder out."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from threading import Event

from turning_git.coordinator.orders.delivery import inbox_of, serve
from turning_git.coordinator.trust import require_trust
from turning_git.coordinator.verdict.finish import needs_verdict
from turning_git.coordinator.writer.journal import Journal
from turning_git.errors import NothingToDo, OperationalError
from turning_git.fleet.clone.lease import Superseded, lease_of
from turning_git.fleet.orders.relay import Relay, clear_pauses, drop_relayed, pauses
from turning_git.record.events import RunClaimed, RunWaiting
from turning_git.record.state import State
from turning_git.store.remote.shared_runs import worker_name
from turning_git.views.labels import status_phrase

_OUTAGE_SECONDS = 300


@dataclass(frozen=True)
class WorkerJob:
    """A worker's turn at a run."""

    assigned: str
    """When Temporal gave it out, by Temporal's clock."""
    ending: Event
    """Set when the worker is shutting down."""


def has_work(state: State) -> bool:
    return state.status != "cancelled" and (not state.schedule_over or needs_verdict(state))


def require_current(state: State, job: WorkerJob) -> None:
    if not (state.fleet and state.fleet.queued):
        raise NothingToDo(
            f"run {state.run!r} {status_phrase(state.status)}", hint="see `turning status`"
        )
    # A worker that wakes from a freeze may still have an old assignment in hand.
    latest = state.fleet.claim
    if latest and latest.assigned and latest.assigned > job.assigned:
        raise Superseded(state.run)


@contextmanager
def claim(journal: Journal, job: WorkerJob | None, *, trust: bool) -> Iterator[None]:
    """`job` is None for a plain `resume`."""
    refs, state, lease = journal.refs, journal.state, lease_of(journal.log)
    if job:
        _begin_job(journal, job)
    if lease is None or not has_work(state):
        yield
        return
    require_trust(journal, granted=trust)
    if job:
        lease.giving_up = job.ending
    else:
        clear_pauses(refs, lease.remote)
    drop_relayed(inbox_of(refs))
    assigned = job.assigned if job else None
    journal.record(RunClaimed(worker=worker_name(refs.repository), assigned=assigned))
    lease.outage_seconds = _OUTAGE_SECONDS
    with closing(Relay(refs, lease, inbox_of(refs), claim=state.seq)) as relay:
        yield
    with suppress(OperationalError):  # the run has stopped, so any clone may write by now
        serve(journal)
        relay.send_answers()
        clear_pauses(refs, lease.remote)


def _begin_job(journal: Journal, job: WorkerJob) -> None:
    refs, lease = journal.refs, lease_of(journal.log)
    if lease is None:
        raise OperationalError(f"the remote has no run {refs.run!r}", hint="hand it over again")
    require_current(journal.state, job)
    if not journal.state.ending and pauses(refs, lease.remote):
        journal.record(RunWaiting(reason="paused", detail="paused"))
        clear_pauses(refs, lease.remote)
        require_current(journal.state, job)
