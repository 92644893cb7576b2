"""Bringing a clone's copy of a shared run up to the remote's. The run's lock must be held."""

from contextlib import closing
from itertools import count
from pathlib import Path

from turning_git.coordinator.reporter import Reporter
from turning_git.errors import OperationalError
from turning_git.fleet.clone.lease import Lease
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.info import delete_checkouts, find_home
from turning_git.store.objects.refs import Refs
from turning_git.store.remote.remote import Remote
from turning_git.store.remote.shared_runs import forget_remote, remote_of
from turning_git.store.repository import Place

_TOUCH_THE_FILES = {"run_claimed", "attempt_recorded", "attempt_interrupted", "user_edit"}


class Namesake(OperationalError):
    def __init__(self, place: Place, remote: Remote) -> None:
        super().__init__(
            f"the run {place.run!r} in {place.repository.checkout} "
            f"is not the one on {remote.address}",
            hint=f"`turning remove {place.run} --purge --force` there deletes the clone's own",
        )


def take_lease(place: Place, reporter: Reporter) -> Lease | None:
    """None for a run that is this clone's alone."""
    remote = remote_of(place)
    if remote is None:
        return None
    tip = remote.tip(place.log_ref)
    if tip is None:
        forget_remote(place)
        return None
    catch_up(place, remote, tip, reporter)
    return Lease(place, remote, tip, reporter.warn)


def catch_up(place: Place, remote: Remote, tip: str, reporter: Reporter) -> None:
    repository = place.repository
    local = place.refs().get(place.log_ref)
    if local == tip:
        return
    remote.fetch(place.log_ref)
    if local and not repository.is_ancestor(local, tip):
        if repository.is_ancestor(tip, local):
            return
        raise Namesake(place, remote)
    for checkout in repository.checkouts_of(place.log_ref):
        hint = "switch to another branch there, then run the command again"
        raise OperationalError(f"turning/{place.run}/log is checked out in {checkout}", hint=hint)
    with closing(Refs(place)) as refs:
        refs.clear_stale_locks()
        if local and _retire_worktree_if_overtaken(place, f"{local}..{tip}", reporter):
            refs.force({place.work_ref: None})
        refs.force({place.log_ref: tip})


def _retire_worktree_if_overtaken(place: Place, news: str, reporter: Reporter) -> bool:
    """Its files and its outbox belong to a past that the log has left, and must not get into it."""
    home = find_home(place)
    if not (home and home.path.is_dir()):
        return False
    kinds = place.repository.git.text(
        "log", "--format=%(trailers:key=Turning-Event,valueonly)", news
    )
    if _TOUCH_THE_FILES.isdisjoint(kinds.split()):
        return False
    if home.ready and Checkout(place, home.path, "work").has_changes():
        aside = next(p for n in count(1) if not (p := Path(f"{home.path}.unrecorded-{n}")).exists())
        home.path.rename(aside)
        (aside / ".git").unlink(missing_ok=True)
        reporter.warn(f"the run went on elsewhere; edits that it never recorded are in {aside}")
    delete_checkouts(place)
    return True
