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
from turning_git.web.replies import Reply
from turning_git.web.routes import Routes

_LOOPBACK = "127.0.0.1"
# Any other name may be a site that has pointed its DNS here. Any port will do, for `ssh -L`.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    # Each page carries the rest of its policy, since this part works only as a header.
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Allow": "GET, HEAD",
}


class Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True

    def __init__(self, repository: Repository, port: int, warn: Callable[[str], None]) -> None:
        self._routes = Routes(repository, warn)
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except OSError as error:
            raise OperationalError(
                f"cannot listen on port {port}: {error.strerror}",
                hint="leave out --port to get a free one",
            ) from error

    def url(self, run: str | None) -> str:
        return f"http://{_LOOPBACK}:{self.server_address[1]}/{f'runs/{quote(run)}' if run else ''}"

    def reply_to(self, target: str) -> Reply:
        path, _, query = target.partition("?")
        steps = [unquote(step) for step in path.split("/")[1:]]
        return self._routes.reply_to(steps, dict(parse_qsl(query)))


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60

    def do_GET(self) -> None:
        if _OWN_HOST.fullmatch(", ".join(self.headers.get_all("Host", []))):
            self._send(self.server.reply_to(self.path))
        else:
            self._send(Reply(f"ask for {_LOOPBACK} or localhost", status=HTTPStatus.FORBIDDEN))

    do_HEAD = do_GET

    def _refuse(self) -> None:
        self._send(Reply("this server only reads", status=HTTPStatus.METHOD_NOT_ALLOWED))

    do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _refuse

    def _send(self, reply: Reply) -> None:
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
