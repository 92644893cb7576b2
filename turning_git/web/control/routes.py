"""The routes under /control/, which only the holder of this launch's token may use."""

import re
from collections.abc import Callable
from http import HTTPStatus
from urllib.parse import urlencode

import msgspec

from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import read_run
from turning_git.coordinator.sharing import fetch_if_shared
from turning_git.errors import TurningError
from turning_git.store.repository import Repository, RunRefs
from turning_git.views.text import plain
from turning_git.web.control.access import Access
from turning_git.web.control.actions import Action, act
from turning_git.web.control.offers import offers
from turning_git.web.control.pages import entrance_page
from turning_git.web.control.reviews import review_of, turns_to_review
from turning_git.web.replies import Reply, json_reply
from turning_git.web.routes import Routes

_NUMBER = re.compile(r"[0-9]{1,12}")
_NEWEST = "open the newest address that `turning web --control` has printed"


class Control:
    """`steps` are the parts of the path after /control."""

    def __init__(self, repository: Repository, routes: Routes, access: Access) -> None:
        self._repository, self._routes, self._access = repository, routes, access

    def entrance(self, run: str | None) -> str:
        """The ticket is in the fragment, which a browser sends to no server."""
        query = f"?{urlencode({'run': run})}" if run else ""
        return f"control{query}#ticket={self._access.ticket}"

    def get(self, steps: list[str], authorization: str) -> Reply:
        if not steps:
            return Reply(entrance_page(), "text/html")
        return self._guarded(authorization, lambda: self._read(steps))

    def post(self, steps: list[str], authorization: str, body: bytes) -> Reply:
        if steps != ["token"]:
            return self._guarded(authorization, lambda: self._act(steps, body))
        if token := self._access.token_for(authorization):
            return json_reply({"token": token})
        cause = "this address has been used already, or is from an earlier server"
        return refusal(cause, _NEWEST, HTTPStatus.UNAUTHORIZED)

    def _guarded(self, authorization: str, reply: Callable[[], Reply]) -> Reply:
        if not self._access.admits(authorization):
            return refusal("this tab can only read", _NEWEST, HTTPStatus.UNAUTHORIZED)
        try:
            return reply()
        except TurningError as error:
            return refusal(str(error), error.hint, HTTPStatus.CONFLICT)
        except OSError as error:
            hint = "fix that, then try again; nothing recorded is lost"
            return refusal(str(error), hint, HTTPStatus.INTERNAL_SERVER_ERROR)

    def _read(self, steps: list[str]) -> Reply:
        match steps:
            case ["runs", name]:
                with self._routes.reading(name) as run:
                    return json_reply([*offers(run)])
            case ["runs", name, "reviews"]:
                with self._routes.reading(name) as run:
                    return json_reply(turns_to_review(run.state))
            case ["runs", name, "reviews", turn] if _NUMBER.fullmatch(turn):
                with self._routes.reading(name) as run:
                    return json_reply(review_of(run, int(turn)))
        return _NOT_FOUND

    def _act(self, steps: list[str], body: bytes) -> Reply:
        match steps:
            case ["runs", name] if name in self._repository.run_tips():
                refs, notes = RunRefs(self._repository, name), _Notes()
            case _:
                return _NOT_FOUND
        try:
            action = msgspec.json.decode(body, type=Action)
        except (msgspec.DecodeError, UnicodeError) as error:
            cause = f"the request cannot be read: {error}"
            return refusal(cause, "reload the page", HTTPStatus.BAD_REQUEST)
        fetch_if_shared([refs])
        text = act(read_run(refs), action, notes)
        return json_reply({"text": plain("\n".join([text, *notes.lines]))})


def refusal(cause: str, hint: str, status: HTTPStatus) -> Reply:
    return json_reply({"error": plain(cause), "hint": plain(hint)}, status)


_NOT_FOUND = refusal("there is no such run or page", "reload the page", HTTPStatus.NOT_FOUND)


class _Notes(Reporter):
    """What a command would print beside its result."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def note(self, text: str) -> None:
        self.lines.append(text)

    warn = note
