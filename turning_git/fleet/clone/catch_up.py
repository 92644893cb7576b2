"""Bringing a clone's copy of a shared run up to the remote's. The run's lock must be held."""

from contextlib import closing
from itertools import count
from pathlib import Path

from turning_git.coordinator.reporter import Reporter
from turning_git.errors import OperationalError
from turning_git.fleet.clone.lease import RemoteLease
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.info import delete_checkouts, find_worktree
from turning_git.store.objects.refs import RefWriter
from turning_git.store.remote.remote import Remote
from turning_git.store.remote.shared_runs import forget_remote
from turning_git.store.repository import RunRefs

_TOUCH_THE_FILES = {"run_claimed", "attempt_recorded", "attempt_interrupted", "user_edit"}


class NameClash(OperationalError):
    def __init__(self, refs: RunRefs, remote: Remote) -> None:
        super().__init__(
            f"the run {refs.run!r} in {refs.repository.checkout} "
            f"is not the one on {remote.address}",
            hint=f"`turning remove {refs.run} --purge --force` there deletes the clone's own",
        )


def take_lease(refs: RunRefs, remote: Remote, reporter: Reporter) -> RemoteLease | None:
    """None if the remote no longer has the run, which is then this clone's alone."""
    tip = remote.tip(refs.log_ref)
    if tip is None:
        forget_remote(refs)
        return None
    catch_up(refs, remote, tip, reporter)
    return RemoteLease(refs, remote, tip, reporter.warn)


def catch_up(refs: RunRefs, remote: Remote, tip: str, reporter: Reporter) -> None:
    repository = refs.repository
    local = refs.targets().get(refs.log_ref)
    if local == tip:
        return
    remote.fetch(refs.log_ref)
    if local and not repository.is_ancestor(local, tip):
        if repository.is_ancestor(tip, local):
            return
        raise NameClash(refs, remote)
    for checkout in repository.checkouts_of(refs.log_ref):
        hint = "switch to another branch there, then run the command again"
        raise OperationalError(f"turning/{refs.run}/log is checked out in {checkout}", hint=hint)
    with closing(RefWriter(refs)) as writer:
        writer.clear_stale_locks()
        if local and _retire_worktree_if_overtaken(refs, f"{local}..{tip}", reporter):
            writer.force({refs.work_ref: None})
        writer.force({refs.log_ref: tip})


def _retire_worktree_if_overtaken(refs: RunRefs, news: str, reporter: Reporter) -> bool:
    """Its files and its outbox belong to a past that the log has left, and must not get into it."""
    info = find_worktree(refs)
    if not (info and info.path.is_dir()):
        return False
    kinds = refs.repository.git.text(
        "log", "--format=%(trailers:key=Turning-Event,valueonly)", news
    )
    if _TOUCH_THE_FILES.isdisjoint(kinds.split()):
        return False
    if info.ready and Checkout(refs, info.path, "work").has_changes():
        aside = next(p for n in count(1) if not (p := Path(f"{info.path}.unrecorded-{n}")).exists())
        info.path.rename(aside)
        (aside / ".git").unlink(missing_ok=True)
        reporter.warn(f"the run went on elsewhere; edits that it never recorded are in {aside}")
    delete_checkouts(refs)
    return True
