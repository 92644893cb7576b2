"""Fetching a fleet's runs while a page asks. On a thread, so a slow remote holds up no page."""

from collections.abc import Callable
from threading import Event, Thread
from time import sleep

from turning_git.errors import TurningError
from turning_git.fleet.clone.fetch import fetch_news
from turning_git.fleet.timeout import poll_seconds
from turning_git.store.remote.shared_runs import find_remote
from turning_git.store.repository import Repository, RunRefs


class Fetcher:
    def __init__(self, repository: Repository, warn: Callable[[str], None]) -> None:
        self._repository, self._warn, self._seconds = repository, warn, poll_seconds()
        self._wanted = Event()
        self._known: set[str] = set()
        Thread(target=self._serve, daemon=True).start()

    def fetch_soon(self) -> None:
        self._wanted.set()

    def _serve(self) -> None:
        trouble = ""
        while self._wanted.wait():
            self._wanted.clear()
            try:
                self._fetch()
                trouble = ""
            except (TurningError, OSError) as error:
                if str(error) != trouble:
                    self._warn(f"{error}; showing what was last fetched")
                trouble = str(error)
            sleep(self._seconds)

    def _fetch(self) -> None:
        names = set(self._repository.run_tips())
        for name in names - self._known:
            find_remote(RunRefs(self._repository, name))  # slow, and remembered if there is one
        self._known = names
        fetch_news([RunRefs(self._repository, name) for name in sorted(names)])
