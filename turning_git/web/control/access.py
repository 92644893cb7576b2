"""Who may act: a browser tab that has traded the printed address's ticket for the token.

An address ends up in the browser's history, and in a command line if it is clicked. So it holds
only a ticket that works once. Both secrets are in this process's memory, and nowhere else.
"""

import secrets
from collections.abc import Callable
from threading import Lock


class Access:
    def __init__(self, on_new_ticket: Callable[[], None]) -> None:
        self.ticket, self._token = secrets.token_urlsafe(24), secrets.token_urlsafe(32)
        self._on_new_ticket, self._trading = on_new_ticket, Lock()

    def token_for(self, authorization: str) -> str | None:
        with self._trading:
            if not _bears(authorization, self.ticket):
                return None
            self.ticket = secrets.token_urlsafe(24)
            self._on_new_ticket()
        return self._token

    def admits(self, authorization: str) -> bool:
        return _bears(authorization, self._token)


def _bears(authorization: str, secret: str) -> bool:
    given = authorization.encode(errors="replace")
    return secrets.compare_digest(given, f"Bearer {secret}".encode())
