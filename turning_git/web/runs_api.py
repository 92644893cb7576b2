"""The answers that the server gives about a repository's runs."""

from hashlib import sha256
from typing import Any

from turning_git.coordinator.runs import Run, is_live, read_run
from turning_git.errors import TurningError
from turning_git.store.repository import Place, Repository
from turning_git.web.details import details_of
from turning_git.web.run_cache import Chronicle

_ROWS_AT_A_TIME = 5000


class Shelf:
    """`seen` is the version that the page already has. While it holds, the answer is None."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._chronicles: dict[str, Chronicle] = {}

    def require(self, name: str) -> None:
        Place(self._repository, name).tip()

    def listing(self, seen: str) -> dict[str, Any] | None:
        tips = self._repository.run_tips()
        places = [Place(self._repository, name) for name in tips]
        runs = [Run(place, tips[place.run], is_live(place)) for place in places]
        version = sha256(repr([(r.name, r.tip, r.was_live) for r in runs]).encode()).hexdigest()
        if version == seen:
            return None
        self._chronicles = {name: kept for name, kept in self._chronicles.items() if name in tips}
        listed = sorted(map(self._overview, runs), key=lambda run: run["started_at"], reverse=True)
        return {"version": version, "repository": self._repository.checkout.name, "runs": listed}

    def news(self, name: str, seen: str, after: int) -> dict[str, Any] | None:
        chronicle = self._named(name)
        if chronicle.version == seen and after == len(chronicle.rows):
            return None
        return chronicle.view(after, _ROWS_AT_A_TIME) | {"version": chronicle.version}

    def details(self, name: str, seq: int) -> list[dict[str, object]]:
        chronicle = self._named(name)
        if not 1 <= seq <= len(chronicle.rows):
            raise TurningError(f"{name} has no event {seq}", hint="reload the page")
        return details_of(chronicle, seq)

    def _overview(self, run: Run) -> dict[str, Any]:
        try:
            return self._current(run).overview()
        except TurningError as error:  # one damaged run must not hide the others
            return {"run": run.name, "status": "unreadable", "title": str(error), "started_at": ""}

    def _named(self, name: str) -> Chronicle:
        return self._current(read_run(Place(self._repository, name)))

    def _current(self, run: Run) -> Chronicle:
        # Taken out first, so that one which fails halfway through an update is not kept.
        chronicle = self._chronicles.pop(run.name, None)
        if chronicle and chronicle.leads_to(run):
            chronicle.catch_up(run)
        else:
            chronicle = Chronicle(run)
        self._chronicles[run.name] = chronicle
        return chronicle
