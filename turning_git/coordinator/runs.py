"""Finding a run and reading it. Nothing here takes the lock or changes anything."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from turning_git.coordinator.activity import current_wait, read_activity
from turning_git.errors import TurningError, nearest
from turning_git.record.events import AnyEvent, header_of
from turning_git.record.fold import fold
from turning_git.record.state import State, Status
from turning_git.store.history import History
from turning_git.store.home import find_home
from turning_git.store.lock import RunLock
from turning_git.store.objects import Objects
from turning_git.store.repository import Place, Repository
from turning_git.views.layout import RUN_DIR
from turning_git.views.summary import summary


@dataclass(frozen=True)
class Run:
    """A run as it stood when it was opened."""

    place: Place
    tip: str
    was_live: bool

    @property
    def name(self) -> str:
        return self.place.run

    @contextmanager
    def history(self, commit: str | None = None) -> Iterator[History]:
        with closing(Objects(self.place.repository)) as objects:
            yield History(objects, commit or self.tip)

    def events(self) -> Iterator[AnyEvent]:
        with self.history() as history:
            yield from history.events()

    @cached_property
    def state(self) -> State:
        return fold(self.events())

    @property
    def status(self) -> Status:
        status = self.state.status
        if self.was_live and status in ("ready", "interrupted", "waiting", "halted"):
            return "running"
        return "interrupted" if status == "running" and not self.was_live else status

    @property
    def worktree(self) -> Path | None:
        home = find_home(self.place)
        return home.path if home and home.path.is_dir() else None

    @property
    def wait(self) -> str | None:
        return current_wait(read_activity(self.place)) if self.was_live else None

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


def find_place(name: str | None, start: Path) -> Place:
    """The named run, else the one whose worktree `start` is in, else the newest."""
    repository = Repository.discover(start)
    tips = repository.run_tips()
    name = name or repository.standing_in or next(iter(_newest_first(repository, tips)), None)
    if name is None:
        raise TurningError(
            "this repository has no runs", hint='start one with `turning run "what to do"`'
        )
    if name not in tips:
        hint = f"{nearest(name, tips)}list runs with `turning runs`"
        raise TurningError(f"no run named {name!r}", hint=hint)
    return Place(repository, name)


def open_run(name: str | None = None, start: Path | None = None) -> Run:
    return read_run(find_place(name, start or Path.cwd()))


def read_run(place: Place) -> Run:
    # The lock first: a loop that ends in between then shows as ended, not as interrupted.
    was_live = is_live(place)
    return Run(place, place.tip(), was_live)


def is_live(place: Place) -> bool:
    holder = RunLock(place).holder()
    return holder is not None and holder.drives


def all_runs(start: Path) -> list[Run]:
    repository = Repository.discover(start)
    names = _newest_first(repository, repository.run_tips())
    return [read_run(Place(repository, name)) for name in names]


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
