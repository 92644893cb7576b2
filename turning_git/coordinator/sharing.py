"""The only places where a run's own path meets the fleet.

A run is shared once its log is on a remote. For any other, these do nothing and load nothing.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from turning_git.coordinator.reporter import Reporter
from turning_git.store.remote.shared_runs import find_remote, remote_of
from turning_git.store.repository import RunRefs

if TYPE_CHECKING:  # a command that only reads must not wait for the writer to load
    from turning_git.coordinator.writer.journal import Journal
    from turning_git.store.log import Lease


def fetch_if_shared(all_refs: Sequence[RunRefs], *, lenient: bool = False) -> None:
    if shared := [refs for refs in all_refs if find_remote(refs)]:
        from turning_git.fleet.clone.fetch import refresh

        refresh(shared, lenient=lenient)


def lease_if_shared(refs: RunRefs, reporter: Reporter) -> "Lease | None":
    if remote := remote_of(refs):
        from turning_git.fleet.clone.catch_up import take_lease

        return take_lease(refs, remote, reporter)
    return None


def claim_if_shared(journal: "Journal", *, trust: bool) -> AbstractContextManager[None]:
    if journal.log.lease:
        from turning_git.fleet.clone.claim import claim

        return claim(journal, None, trust=trust)
    return nullcontext()
