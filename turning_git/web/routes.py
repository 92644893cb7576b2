"""What the server answers to a GET. No part of a request is ever used as the name of a file."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from threading import Lock

from turning_git.coordinator.runs import RecordedRun
from turning_git.errors import TurningError
from turning_git.fleet.clone.fetch import Fetcher
from turning_git.store.repository import Repository
from turning_git.web.pages import backlog_page, checker_page, runs_page, trouble_page
from turning_git.web.replies import Reply, json_reply
from turning_git.web.runs_api import RunsApi

_NUMBER = re.compile(r"[0-9]{1,12}")


class Routes:
    def __init__(
        self, repository: Repository, warn: Callable[[str], None], run_page: Callable[[], str]
    ) -> None:
        self._api, self._one_at_a_time = RunsApi(repository), Lock()
        self._fetcher, self._run_page = Fetcher(repository, warn), run_page

    @contextmanager
    def reading(self, name: str) -> Iterator[RecordedRun]:
        """The run as the page has it, which no other request changes meanwhile."""
        with self._one_at_a_time:
            yield self._api.named(name).run

    def reply_to(self, steps: list[str], query: dict[str, str]) -> Reply:
        """`steps` are the parts of the path, between its slashes."""
        self._fetcher.fetch_soon()
        try:
            with self._one_at_a_time:
                return self._route(steps, query)
        except TurningError as error:
            missing = error.exit_code == TurningError.exit_code
            status = HTTPStatus.NOT_FOUND if missing else HTTPStatus.INTERNAL_SERVER_ERROR
            if steps[:1] == ["api"]:
                return Reply(str(error), status=status)
            return Reply(trouble_page(str(error)), "text/html", status)

    def _route(self, steps: list[str], query: dict[str, str]) -> Reply:
        seen, after = query.get("seen", ""), query.get("after", "0")
        match steps:
            case [""]:
                return Reply(runs_page(), "text/html")
            case ["checker"]:
                return Reply(checker_page(served=True), "text/html")
            case ["runs", name]:
                self._api.require(name)
                return Reply(self._run_page(), "text/html")
            case ["backlogs", plan]:
                self._api.backlog(plan, seen="")
                return Reply(backlog_page(), "text/html")
            case ["api", "backlogs", plan]:
                return json_reply(self._api.backlog(plan, seen))
            case ["api", "runs"]:
                return json_reply(self._api.listing(seen))
            case ["api", "runs", name] if _NUMBER.fullmatch(after):
                return json_reply(self._api.news(name, seen, int(after), query.get("change")))
            case ["api", "runs", name, seq] if _NUMBER.fullmatch(seq):
                return json_reply(self._api.details(name, int(seq)))
        raise TurningError("there is no such page", hint="start from the list of runs")
