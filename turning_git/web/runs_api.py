"""The answers that the server gives about a repository's runs."""

from hashlib import sha256
from typing import Any

from turning_git.coordinator.runs import RecordedRun, is_live, read_run
from turning_git.errors import TurningError
from turning_git.store.repository import Repository, RunRefs
from turning_git.web.details import details_of
from turning_git.web.run_cache import RunCache

_ROWS_AT_A_TIME = 5000


class RunsApi:
    """`seen` is the version that the page already has. While it holds, the answer is None."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._caches: dict[str, RunCache] = {}

    def require(self, name: str) -> None:
        RunRefs(self._repository, name).tip()

    def listing(self, seen: str) -> dict[str, Any] | None:
        tips = self._repository.run_tips()
        all_refs = [RunRefs(self._repository, name) for name in tips]
        runs = [RecordedRun(refs, tips[refs.run], is_live(refs)) for refs in all_refs]
        version = sha256(repr([(r.name, r.tip, r.was_live) for r in runs]).encode()).hexdigest()
        if version == seen:
            return None
        self._caches = {name: kept for name, kept in self._caches.items() if name in tips}
        listed = sorted(map(self._overview, runs), key=lambda run: run["started_at"], reverse=True)
        return {"version": version, "repository": self._repository.checkout.name, "runs": listed}

    def news(self, name: str, seen: str, after: int) -> dict[str, Any] | None:
        cache = self._named(name)
        if cache.version == seen and after == len(cache.rows):
            return None
        return cache.view(after, _ROWS_AT_A_TIME) | {"version": cache.version}

    def details(self, name: str, seq: int) -> list[dict[str, object]]:
        cache = self._named(name)
        if not 1 <= seq <= len(cache.rows):
            raise TurningError(f"{name} has no event {seq}", hint="reload the page")
        return details_of(cache, seq)

    def _overview(self, run: RecordedRun) -> dict[str, Any]:
        try:
            return self._current(run).overview()
        except TurningError as error:  # one damaged run must not hide the others
            return {"run": run.name, "status": "unreadable", "title": str(error), "started_at": ""}

    def _named(self, name: str) -> RunCache:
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
