"""The server on loopback: who may ask, and how an answer is sent."""

import re
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

from turning_git.errors import OperationalError
from turning_git.store.repository import Repository
from turning_git.web.control.access import Access
from turning_git.web.control.pages import controlled_run_page
from turning_git.web.control.routes import Control, refusal
from turning_git.web.pages import run_page
from turning_git.web.replies import Reply
from turning_git.web.routes import Routes

_LOOPBACK = "127.0.0.1"
# Any other name may be a site that has pointed its DNS here. Any port will do, for `ssh -L`.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?", re.IGNORECASE)
_LENGTH = re.compile(r"[0-9]{1,12}")
_LARGEST_REQUEST = 1 << 20
_HEADERS = {
    "Cache-Control": "no-store",
    # Each page carries the rest of its policy, since this part works only as a header.
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_ONLY_READS = Reply("this server only reads", status=HTTPStatus.METHOD_NOT_ALLOWED)
_NOT_ALLOWED = Reply("that method does not apply here", status=HTTPStatus.METHOD_NOT_ALLOWED)


class Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True

    def __init__(
        self, repository: Repository, port: int, warn: Callable[[str], None], access: Access | None
    ) -> None:
        """Without `access`, it only reads."""
        self.routes = Routes(repository, warn, controlled_run_page if access else run_page)
        self.control = access and Control(repository, self.routes, access)
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except OSError as error:
            raise OperationalError(
                f"cannot listen on port {port}: {error.strerror}",
                hint="leave out --port to get a free one",
            ) from error

    def url(self, run: str | None) -> str:
        root = f"http://{_LOOPBACK}:{self.server_address[1]}/"
        if self.control:
            return root + self.control.entrance(run)
        return f"{root}runs/{quote(run)}" if run else root


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60

    def do_GET(self) -> None:
        self._send(self._reply())

    do_HEAD = do_GET

    def do_POST(self) -> None:
        self._send(self._reply() if self.server.control else _ONLY_READS)

    def _refuse(self) -> None:
        self._send(_NOT_ALLOWED if self.server.control else _ONLY_READS)

    do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _refuse

    def _reply(self) -> Reply:
        if not _OWN_HOST.fullmatch(self._header("Host")):
            return Reply(f"ask for {_LOOPBACK} or localhost", status=HTTPStatus.FORBIDDEN)
        path, _, query = self.path.partition("?")
        steps, control = [unquote(step) for step in path.split("/")[1:]], self.server.control
        is_control = steps[:1] == ["control"]
        if self.command == "POST":
            return self._post(control, steps[1:]) if control and is_control else _NOT_ALLOWED
        if control and is_control:
            return control.get(steps[1:], self._header("Authorization"))
        return self.server.routes.reply_to(steps, dict(parse_qsl(query)))

    def _post(self, control: Control, steps: list[str]) -> Reply:
        length = self._header("Content-Length")
        if not _LENGTH.fullmatch(length) or int(length) > _LARGEST_REQUEST:
            cause = f"a request must state its length, of at most {_LARGEST_REQUEST >> 20} MiB"
            return refusal(cause, "send less text", HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        # Read even if it is refused: closing with bytes unread can lose the reply.
        body = self.rfile.read(int(length))
        if self._header("Origin") != f"http://{self._header('Host')}":
            cause = "the request does not come from this server's own page"
            return refusal(cause, "use the buttons on the run's page", HTTPStatus.FORBIDDEN)
        return control.post(steps, self._header("Authorization"), body)

    def _header(self, name: str) -> str:
        """One that is given twice is joined, and so matches nothing."""
        return ", ".join(self.headers.get_all(name, []))

    def _send(self, reply: Reply) -> None:
        body = reply.body.encode(errors="replace")
        self.send_response(reply.status)
        self.send_header("Content-Type", f"{reply.kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Allow", "GET, HEAD, POST" if self.server.control else "GET, HEAD")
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
