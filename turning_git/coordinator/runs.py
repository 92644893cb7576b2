"""Finding a run and reading it. Nothing here changes a run; one that is shared is fetched."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from turning_git.coordinator.activity import current_wait, read_activity
from turning_git.coordinator.sharing import fetch_if_shared
from turning_git.errors import TurningError, nearest
from turning_git.modes.registry import mode_of
from turning_git.record.events import AnyEvent, header_of
from turning_git.record.fold import fold
from turning_git.record.format.layout import RUN_DIR
from turning_git.record.format.shard_names import quest_of, shard_count, shard_names
from turning_git.record.state import State, Status
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.info import find_worktree
from turning_git.store.history import History
from turning_git.store.lock import RunLock
from turning_git.store.objects.database import Objects
from turning_git.store.remote.shared_runs import find_remote, is_queued
from turning_git.store.repository import Repository, RunRefs
from turning_git.views.status.summary import summary


@dataclass(frozen=True)
class RecordedRun:
    """A run as it stood when it was opened."""

    refs: RunRefs
    tip: str
    was_live: bool
    objects: Objects | None = field(default=None, compare=False, repr=False, kw_only=True)
    """To read with, if not with a git of its own."""

    @property
    def name(self) -> str:
        return self.refs.run

    @contextmanager
    def history(self, commit: str | None = None) -> Iterator[History]:
        with (
            nullcontext(self.objects)
            if self.objects
            else closing(Objects(self.refs.repository)) as objects
        ):
            yield History(objects, commit or self.tip)

    def events(self) -> Iterator[AnyEvent]:
        with self.history() as history:
            yield from history.events()

    @cached_property
    def state(self) -> State:
        return fold(self.events(), mode_of)

    @property
    def status(self) -> Status:
        status = self.state.status
        if self.was_live and status in ("ready", "interrupted", "waiting", "halted"):
            return "running"
        return "interrupted" if status == "running" and not self.was_live else status

    @property
    def worktree(self) -> Path | None:
        info = find_worktree(self.refs)
        return info.path if info and info.path.is_dir() else None

    @property
    def has_stray_edits(self) -> bool:
        """Whether the worktree has changes or commits that the record does not."""
        info = find_worktree(self.refs)
        if not (info and info.ready and info.path.is_dir()):
            return False
        checkout = Checkout(self.refs, info.path, "work")
        return checkout.git.lookup("rev-parse", "HEAD") != self.state.work or bool(
            checkout.changed_paths() - {*info.made, *info.included}
        )

    @property
    def wait(self) -> str | None:
        return current_wait(read_activity(self.refs)) if self.was_live else None

    def summary(self) -> dict[str, Any]:
        """What `turning status --json` prints."""
        worktree = self.worktree
        return summary(self.state, self.status) | {
            "worktree": worktree and str(worktree),
            "run_dir": worktree and str(worktree / RUN_DIR),
            "wait": self.wait,
        }

    def commit_of(self, seq: int) -> str:
        return f"{self.tip}~{self.state.seq - seq}"


def find_run(name: str | None, start: Path, *, fetch: bool = True) -> RunRefs:
    """The named run, else the one whose worktree `start` is in, else the newest."""
    name, all_refs = find_shards(name, start, fetch=fetch)
    if len(all_refs) > 1:
        hint = f"name one of them, as in {all_refs[0].run}"
        raise TurningError(f"{name!r} is a quest in {len(all_refs)} shards", hint=hint)
    return all_refs[0]


def find_shards(name: str | None, start: Path, *, fetch: bool = True) -> tuple[str, list[RunRefs]]:
    """As `find_run`, but the name of a sharded quest stands for all its runs."""
    repository = Repository.discover(start)
    tips = repository.run_tips()
    name = name or repository.standing_in
    if name is None and (newest := next(iter(_newest_first(repository, tips)), None)):
        is_shard = quest_of(newest) and find_remote(RunRefs(repository, newest))
        name = quest_of(newest) if is_shard else newest
    if name is None:
        raise TurningError(
            "this repository has no runs", hint='start one with `turning run "what to do"`'
        )
    names = [name] if name in tips else shard_names(name, shard_count(name, tips) or 1)
    for missing in (run for run in names if run not in tips):
        hint = (
            f"{nearest(missing, tips)}`turning runs` lists them; for a fleet's, `git fetch` first"
        )
        raise TurningError(f"no run named {missing!r}", hint=hint)
    all_refs = [RunRefs(repository, run) for run in names]
    fetch_if_shared(all_refs if fetch else [])
    return name, all_refs


def open_run(name: str | None = None, start: Path | None = None) -> RecordedRun:
    return read_run(find_run(name, start or Path.cwd()))


def read_run(refs: RunRefs) -> RecordedRun:
    # The lock first: a loop that ends in between then shows as ended, not as interrupted.
    was_live = is_live(refs)
    return RecordedRun(refs, refs.tip(), was_live)


def is_live(refs: RunRefs) -> bool:
    holder = RunLock(refs).holder()
    return (holder is not None and holder.drives) or is_queued(refs)


def all_runs(start: Path) -> Iterator[RecordedRun]:
    """Newest first. They share one git, so read each before the iteration ends."""
    repository = Repository.discover(start)
    names = _newest_first(repository, repository.run_tips())
    all_refs = [RunRefs(repository, name) for name in names]
    fetch_if_shared(all_refs, lenient=True)
    live = [is_live(refs) for refs in all_refs]  # before the tips, as in `read_run`
    tips = repository.run_tips()
    with closing(Objects(repository)) as objects:
        for refs, was_live in zip(all_refs, live, strict=True):
            if refs.run in tips:
                yield RecordedRun(refs, tips[refs.run], was_live, objects=objects)


def _newest_first(repository: Repository, tips: dict[str, str]) -> list[str]:
    if len(tips) < 2:
        return list(tips)
    with closing(Objects(repository)) as objects:

        def started(name: str) -> str:
            try:
                return header_of(next(History(objects, tips[name]).pages())).at
            except TurningError:  # one damaged run must not hide the others
                return ""

        return sorted(tips, key=started, reverse=True)
