"""The read-only server. No part of a request is ever used as the name of a file."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Lock
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, unquote

from turning_git.errors import OperationalError, TurningError
from turning_git.fleet.clone.fetch import Fetcher
from turning_git.store.repository import Repository
from turning_git.web.pages import checker_page, run_page, runs_page
from turning_git.web.runs_api import RunsApi

_LOOPBACK = "127.0.0.1"
# Any other name may be a site that has pointed its DNS here. Any port will do, for `ssh -L`.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?", re.IGNORECASE)
_NUMBER = re.compile(r"[0-9]{1,12}")
_HEADERS = {
    "Cache-Control": "no-store",
    # Each page carries the rest of its policy, since this part works only as a header.
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Allow": "GET, HEAD",
}


class _Reply(NamedTuple):
    body: str
    kind: str = "text/plain"
    status: HTTPStatus = HTTPStatus.OK


class Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True

    def __init__(self, repository: Repository, port: int, warn: Callable[[str], None]) -> None:
        self._api, self._one_at_a_time = RunsApi(repository), Lock()
        self._fetcher = Fetcher(repository, warn)
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except OSError as error:
            raise OperationalError(
                f"cannot listen on port {port}: {error.strerror}",
                hint="leave out --port to get a free one",
            ) from error

    def url(self, run: str | None) -> str:
        return f"http://{_LOOPBACK}:{self.server_address[1]}/{f'runs/{quote(run)}' if run else ''}"

    def reply_to(self, target: str) -> _Reply:
        path, _, query = target.partition("?")
        steps = [unquote(step) for step in path.split("/")[1:]]
        self._fetcher.fetch_soon()
        try:
            with self._one_at_a_time:
                return self._route(steps, dict(parse_qsl(query)))
        except TurningError as error:
            missing = error.exit_code == TurningError.exit_code
            status = HTTPStatus.NOT_FOUND if missing else HTTPStatus.INTERNAL_SERVER_ERROR
            return _Reply(str(error), status=status)

    def _route(self, steps: list[str], query: dict[str, str]) -> _Reply:
        seen, after = query.get("seen", ""), query.get("after", "0")
        match steps:
            case [""]:
                return _Reply(runs_page(), "text/html")
            case ["checker"]:
                return _Reply(checker_page(served=True), "text/html")
            case ["runs", name]:
                self._api.require(name)
                return _Reply(run_page(), "text/html")
            case ["api", "runs"]:
                return _json(self._api.listing(seen))
            case ["api", "runs", name] if _NUMBER.fullmatch(after):
                return _json(self._api.news(name, seen, int(after)))
            case ["api", "runs", name, seq] if _NUMBER.fullmatch(seq):
                return _json(self._api.details(name, int(seq)))
        return _Reply("there is no such page", status=HTTPStatus.NOT_FOUND)


def _json(value: object | None) -> _Reply:
    if value is None:
        return _Reply("", status=HTTPStatus.NO_CONTENT)
    return _Reply(json.dumps(value, separators=(",", ":")), "application/json")


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60

    def do_GET(self) -> None:
        if _OWN_HOST.fullmatch(", ".join(self.headers.get_all("Host", []))):
            self._send(self.server.reply_to(self.path))
        else:
            self._send(_Reply(f"ask for {_LOOPBACK} or localhost", status=HTTPStatus.FORBIDDEN))

    do_HEAD = do_GET

    def _refuse(self) -> None:
        self._send(_Reply("this server only reads", status=HTTPStatus.METHOD_NOT_ALLOWED))

    do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _refuse

    def _send(self, reply: _Reply) -> None:
        body = reply.body.encode(errors="replace")
        self.send_response(reply.status)
        self.send_header("Content-Type", f"{reply.kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        for name, value in _HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def handle(self) -> None:
        with suppress(ConnectionError):  # a tab was closed
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Silent, since an open page asks every second."""
