"""GitHub's two APIs, and how each of them pages."""

from collections.abc import Iterator
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from turning_git.errors import OperationalError
from turning_git.forge.client import Client, Reply
from turning_git.forge.protocol import Rejected, Unavailable
from turning_git.forge.waits import OUTAGE_SECONDS
from turning_git.views.text import one_line

T = TypeVar("T")

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_STATUSES = {"NOT_FOUND": 404, "FORBIDDEN": 403, "INSUFFICIENT_SCOPES": 403}


class _Error(Struct):
    message: str
    type: str = ""


class _Answer(Struct):
    data: dict[str, Any] | None = None
    errors: list[_Error] = []


class Api(Client):
    def __init__(self, url: str, repo: str, token: str) -> None:
        rest, self._graphql = endpoints(url)
        super().__init__(f"{rest}/repos/{repo}", token, _HEADERS)
        self.owner, self.name = repo.split("/")

    def pages(self, path: str, **query: str) -> Iterator[Reply]:
        reply, seen = self.get(path, per_page=100, **query), set()
        yield reply
        while reply.next_page and reply.next_page not in seen:
            seen.add(reply.next_page)
            reply = self.get(reply.next_page)
            yield reply

    def graphql(self, query: str, kind: type[T], **variables: object) -> T:
        """The query names its one result `found`, at any depth. It must be safe to repeat."""
        reply = self.repeatable("POST", self._graphql, {"query": query, "variables": variables})
        answer = reply.read(_Answer)
        if answer.errors:
            raise self._failure(answer.errors[0], reply)
        found: Any = answer.data
        while isinstance(found, dict) and "found" not in found:
            found = next(iter(found.values()), None)
        try:
            return msgspec.convert(found and found["found"], kind)
        except (msgspec.ValidationError, TypeError):
            message = "GitHub's answer lacks what was asked for"
            raise OperationalError(message, hint="check that the token may see it") from None

    def _failure(self, error: _Error, reply: Reply) -> Exception:
        """GraphQL reports its limits and time-outs with the status 200."""
        message = f"GitHub answered: {one_line(self.hide_token(error.message), 400)}"
        if error.type.startswith("RATE_LIMIT"):
            return self.rate_limit(reply)
        if error.type in ("INTERNAL", "SERVICE_UNAVAILABLE") or "went wrong" in error.message:
            return Unavailable(message, retry_seconds=OUTAGE_SECONDS)
        return Rejected(message, _STATUSES.get(error.type, 422))


def endpoints(url: str) -> tuple[str, str]:
    """The addresses of the REST API and of GraphQL."""
    host = urlsplit(url).netloc
    if host == "github.com" or host.endswith(".ghe.com"):
        return f"https://api.{host}", f"https://api.{host}/graphql"
    return f"{url}/api/v3", f"{url}/api/graphql"
