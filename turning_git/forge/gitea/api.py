"""Gitea's API, and how it pages."""

from functools import cached_property
from math import ceil
from typing import TypeVar

from msgspec import Struct

from turning_git.forge.client import Client

T = TypeVar("T")

_PAGE = 50


class _Limits(Struct):
    max_response_items: int


class Api(Client):
    def __init__(self, url: str, repo: str, token: str) -> None:
        self.root = f"{url}/api/v1"
        super().__init__(f"{self.root}/repos/{repo}", token)

    def all(self, path: str, kind: type[list[T]], **query: str) -> list[T]:
        """By the count, since some routes send no `Link`, and some send everything at once.

        Reviews that we may not see are counted, so even an empty page need not be the last.
        """
        first = self.get(path, limit=_PAGE, **query)
        found, counted = first.read(kind), first.headers.get("x-total-count", "")
        total = int(counted) if counted.isdecimal() else 0
        if len(found) < total:
            for page in range(2, ceil(total / self._page_size) + 1):
                found += self.get(path, limit=_PAGE, page=page, **query).read(kind)
        return found

    @cached_property
    def _page_size(self) -> int:
        most = self.get(f"{self.root}/settings/api").read(_Limits).max_response_items
        return max(1, min(_PAGE, most))
