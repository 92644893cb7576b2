"""Requests to one forge. The token goes to its API's scheme, host and port, and nowhere else."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from http.cookiejar import DefaultCookiePolicy
from typing import TypeVar

import httpx
import msgspec

from turning_git.errors import OperationalError, TurningError
from turning_git.forge.protocol import Rejected, Unavailable
from turning_git.forge.waits import OUTAGE_SECONDS, asked_seconds, is_rate_limit, limit_seconds
from turning_git.views.text import one_line

T = TypeVar("T")

_PAUSES = (0.2, 1.0)
_LONGEST_PAUSE = 3
_MOST_REDIRECTS = 5
_SECONDS = 120
_LARGEST_BODY = 32 << 20
_ENDS_KEPT = 1 << 20


@dataclass(frozen=True)
class Reply:
    url: httpx.URL
    status: int
    headers: Mapping[str, str]
    body: bytes
    next_page: str | None

    def read(self, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(self.body, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise OperationalError(
                f"{self.url.netloc.decode()} gave an answer for {self.url.path} that is not "
                "in the form of its API",
                hint="check `forge.kind` and `forge.url`, and any proxy between here and there",
            ) from None


class _Complaint(msgspec.Struct):
    message: str = ""
    errors: list[str | dict[str, object]] | None = None


class Client:
    def __init__(self, base: str, token: str, headers: Mapping[str, str] | None = None) -> None:
        """A path that is not a whole URL follows `base`."""
        self._base, self._token, self._headers = base, token, dict(headers or {})
        try:
            self._home = httpx.URL(base)
        except httpx.InvalidURL as error:
            message = f"the forge's address is unusable: {error}"
            raise TurningError(message, hint="correct `forge.url`") from None
        self._server = self._home.netloc.decode()

    def get(self, path: str, **query: str | int) -> Reply:
        return self.repeatable("GET", f"{path}?{httpx.QueryParams(query)}" if query else path)

    def repeatable(self, method: str, path: str, body: object = None) -> Reply:
        """For a request that does no harm if it arrives twice."""
        for pause in _PAUSES:
            try:
                return self.once(method, path, body)
            except _AskedToWait as error:
                if error.retry_seconds > _LONGEST_PAUSE:
                    raise
                time.sleep(error.retry_seconds)
            except Unavailable:
                time.sleep(pause)
        return self.once(method, path, body)

    def once(self, method: str, path: str, body: object = None) -> Reply:
        reply = self.exchange(method, path, body)
        if 300 <= reply.status < 400:
            message = f"{self._server} sends requests for {reply.url.path} elsewhere"
            raise TurningError(message, hint="if it has moved, correct `origin` or `forge.url`")
        if reply.status >= 400:
            asked = f"{method} {reply.url.path}"
            message = f"{self._server} answered {asked} with {reply.status}{self._reason(reply)}"
            raise Rejected(message, reply.status)
        return reply

    def exchange(self, method: str, path: str, body: object = None) -> Reply:
        """One request, and its redirects within the forge. A refusal is returned as it came."""
        url = httpx.URL(path if path.startswith("http") else self._base + path)
        for _ in range(_MOST_REDIRECTS):
            if not self._is_home(url):
                message = f"{self._server} points to {one_line(url.netloc.decode())} for more"
                raise TurningError(message, hint="set `forge.url` to the address that it uses")
            reply = self._send(method, url, body)
            moved = _redirect(reply)
            # After the other codes, a POST would have to be sent again as a GET.
            may_follow = method == "GET" or reply.status in (307, 308)
            if not (moved and may_follow and self._is_home(moved)):
                break
            url = moved
        self._require_available(reply)
        return reply

    def end_of_file(self, path: str) -> str:
        """Of one that may be kept on another host. It is empty if it cannot be had."""
        reply = self.exchange("GET", path)
        moved = _redirect(reply)
        if moved and moved.scheme in ("https", self._home.scheme):
            with suppress(Unavailable):
                reply = self._send("GET", moved, None, keeps_end=True)
        return self.hide_token(reply.body.decode(errors="replace")) if reply.status == 200 else ""

    def rate_limit(self, reply: Reply) -> Unavailable:
        message = f"the rate limit of {self._server} has been reached"
        return _AskedToWait(message, retry_seconds=limit_seconds(reply.headers))

    def hide_token(self, text: str) -> str:
        return text.replace(self._token, "[redacted]") if self._token else text

    def _is_home(self, url: httpx.URL) -> bool:
        home = self._home
        return (url.scheme, url.host, url.port) == (home.scheme, home.host, home.port)

    def _send(self, method: str, url: httpx.URL, body: object, keeps_end: bool = False) -> Reply:
        headers = {"User-Agent": "turning-git", "Accept": "application/json"} | self._headers
        if self._token and self._is_home(url):
            headers["Authorization"] = f"token {self._token}"
        deadline, received = time.monotonic() + _SECONDS, bytearray()
        try:
            with _connections().stream(method, url, headers=headers, json=body) as response:
                for chunk in response.iter_bytes():
                    received += chunk
                    if keeps_end:
                        del received[:-_ENDS_KEPT]
                    # httpx times each read alone, so a trickle would never time out.
                    if time.monotonic() > deadline or len(received) > _LARGEST_BODY:
                        raise httpx.ReadError("its answer does not end")
        except (httpx.RequestError, httpx.InvalidURL) as error:
            cause = one_line(self.hide_token(str(error)), 200) or type(error).__name__
            message = f"there is no answer from {self._server}: {cause}"
            raise Unavailable(message, retry_seconds=OUTAGE_SECONDS) from None
        following = _resolve(url, response.links.get("next", {}).get("url"))
        next_page = str(following) if following else None
        return Reply(url, response.status_code, response.headers, bytes(received), next_page)

    def _require_available(self, reply: Reply) -> None:
        if is_rate_limit(reply.status, reply.headers, reply.body):
            raise self.rate_limit(reply)
        if reply.status >= 500 or reply.status == 408:
            message = f"{self._server} is unavailable ({reply.status}{self._reason(reply)})"
            if (asked := asked_seconds(reply.headers)) is not None:
                raise _AskedToWait(message, retry_seconds=asked)
            raise Unavailable(message, retry_seconds=OUTAGE_SECONDS)

    def _reason(self, reply: Reply) -> str:
        try:
            said = reply.read(_Complaint)
        except OperationalError:
            return ""
        details = (e if isinstance(e, str) else e.get("message") or e for e in said.errors or ())
        reason = "; ".join(filter(None, [said.message, *map(str, details)]))
        return f": {one_line(self.hide_token(reason), 400)}" if reason else ""


class _AskedToWait(Unavailable):
    """The server has said when to come back, and may punish an earlier try."""


def _redirect(reply: Reply) -> httpx.URL | None:
    return _resolve(reply.url, reply.headers.get("location")) if reply.status // 100 == 3 else None


def _resolve(url: httpx.URL, link: str | None) -> httpx.URL | None:
    try:
        return url.join(link) if link else None
    except (httpx.InvalidURL, ValueError):
        message = f"{url.netloc.decode()} gave a malformed link"
        raise OperationalError(message, hint="check `forge.url`, and any proxy") from None


@cache
def _connections() -> httpx.Client:
    client = httpx.Client(timeout=httpx.Timeout(60, connect=15))
    # Cookies ignore ports, and one could stand for the token.
    client.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=[]))
    return client
