"""The answers that the server gives about a repository's runs."""

from hashlib import sha256
from typing import Any

from turning_git.coordinator.runs import RecordedRun, is_live, read_run
from turning_git.errors import TurningError
from turning_git.store.repository import Repository, RunRefs
from turning_git.web.backlogs import backlog_view
from turning_git.web.run.details import Section, change_of, details_of
from turning_git.web.run.run_cache import RunCache

_ROWS_AT_A_TIME = 5000


class RunsApi:
    """`seen` is the version that the page already has. While it holds, the answer is None."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._caches: dict[str, RunCache] = {}

    def require(self, name: str) -> None:
        RunRefs(self._repository, name).tip()

    def listing(self, seen: str) -> dict[str, Any] | None:
        version, runs = self._all()
        if version == seen:
            return None
        listed = sorted(map(self._overview, runs), key=lambda run: run["started_at"], reverse=True)
        return {"version": version, "repository": self._repository.checkout.name, "runs": listed}

    def backlog(self, plan: str, seen: str) -> dict[str, Any] | None:
        version, runs = self._all()
        if version == seen:
            return None
        names = [run.name for run in runs if self._overview(run).get("backlog") == plan]
        if not names:
            raise TurningError(
                f"no run is a task of {plan!r}", hint="list runs with `turning runs`"
            )
        own = [self._caches[name].run for name in names]
        own.sort(key=lambda run: run.state.started.at, reverse=True)
        return backlog_view(plan, own) | {"version": version}

    def news(self, name: str, seen: str, after: int, change: str | None) -> dict[str, Any] | None:
        """A page that shows the whole change says which it has, and gets any other with the view.

        So the diff on the screen is always that of the view's `tree`.
        """
        cache = self.named(name)
        if cache.version == seen and after == len(cache.rows):
            return None
        view = cache.view(after, _ROWS_AT_A_TIME) | {"version": cache.version}
        is_wanted = change not in (None, view["change_id"])
        return view | ({"change": change_of(cache.run)} if is_wanted else {})

    def details(self, name: str, seq: int) -> list[Section]:
        cache = self.named(name)
        if not 1 <= seq <= len(cache.rows):
            raise TurningError(f"{name} has no event {seq}", hint="reload the page")
        return details_of(cache, seq)

    def _all(self) -> tuple[str, list[RecordedRun]]:
        """With a version that changes whenever any of them does."""
        tips = self._repository.run_tips()
        self._caches = {name: kept for name, kept in self._caches.items() if name in tips}
        all_refs = [RunRefs(self._repository, name) for name in tips]
        runs = [RecordedRun(refs, tips[refs.run], is_live(refs)) for refs in all_refs]
        version = sha256(repr([(r.name, r.tip, r.was_live) for r in runs]).encode()).hexdigest()
        return version, runs

    def _overview(self, run: RecordedRun) -> dict[str, Any]:
        try:
            return self._current(run).overview()
        except TurningError as error:  # one damaged run must not hide the others
            return {"run": run.name, "status": "unreadable", "title": str(error), "started_at": ""}

    def named(self, name: str) -> RunCache:
        return self._current(read_run(RunRefs(self._repository, name)))

    def _current(self, run: RecordedRun) -> RunCache:
        # Taken out first, so that one which fails halfway through an update is not kept.
        cache = self._caches.pop(run.name, None)
        if cache and cache.leads_to(run):
            cache.catch_up(run)
        else:
            cache = RunCache(run)
        self._caches[run.name] = cache
        return cache
