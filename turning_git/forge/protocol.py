"""What we ask of a forge: the server that keeps a repository's issues and pull requests."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from turning_git.errors import OperationalError, TurningError

_HINTS = {
    401: "the token is wrong or has expired: make a new one",
    403: "give the token the permissions that docs/forges.md lists",
    404: "check the number, `forge.repo`, and that the token may see the repository",
}


class Rejected(TurningError):
    """The forge understood, and said no."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message, hint=_HINTS.get(status, "put that right, and try again"))
        self.status = status


class Unavailable(OperationalError):
    """An outage or a rate limit. What was being created may have been stored all the same."""

    def __init__(self, message: str, *, retry_seconds: float, hint: str = "") -> None:
        super().__init__(message, hint=hint or f"try again in {retry_seconds:.0f} seconds")
        self.retry_seconds = retry_seconds


@dataclass(frozen=True)
class Comment:
    key: str
    """It never changes, and no other comment of the repository has it. It has no spaces."""
    author: str
    body: str
    url: str = ""
    is_bot: bool = False
    editor: str | None = None
    """Who last edited it, if the forge says that somebody did."""
    path: str | None = None
    line: int | None = None
    diff: str = ""
    """The part of the change that it is about."""
    thread: str | None = None
    """For `reply`, if it can be answered in place."""
    asks_nothing: bool = False
    """It is an approval or a dismissed review, or its thread has been resolved."""


@dataclass(frozen=True)
class Issue:
    number: int
    url: str
    author: str
    title: str
    body: str
    comments: tuple[Comment, ...]


@dataclass(frozen=True)
class PullRequest:
    number: int
    url: str
    author: str
    title: str
    """Without any prefix that marks a draft."""
    body: str
    state: Literal["open", "merged", "closed"]
    is_draft: bool
    branch: str
    commit: str
    target: str


@dataclass(frozen=True)
class FailedCheck:
    name: str
    details: str
    """What it reported, and the end of its log where that can be had."""
    url: str = ""


@dataclass(frozen=True)
class Ci:
    failed: tuple[FailedCheck, ...]
    is_running: bool


@dataclass(frozen=True)
class LineComment:
    path: str
    line: int
    body: str


class Forge(Protocol):
    """Any call may raise `Unavailable`, or another TurningError if trying again would not help."""

    url: str
    """The server's address, as a browser has it."""
    repo: str
    """OWNER/NAME."""
    token: str

    def default_branch(self) -> str: ...

    def issue(self, number: int) -> Issue: ...

    def may_write(self, user: str) -> bool: ...

    def find_pull_request(self, branch: str, target: str) -> PullRequest | None:
        """The open one."""

    def pull_request(self, number: int) -> PullRequest: ...

    def open_pull_request(
        self, branch: str, target: str, title: str, body: str, *, is_draft: bool
    ) -> PullRequest: ...

    def update_pull_request(
        self, pull: PullRequest, title: str, body: str, *, is_draft: bool
    ) -> PullRequest: ...

    def comments(self, number: int) -> list[Comment]:
        """Oldest first: a pull request's conversation, its submitted reviews and their comments."""

    def ci(self, commit: str) -> Ci: ...

    def reply(self, number: int, body: str, thread: str | None = None) -> None:
        """Sent once. If that raises, only `comments` can tell whether it arrived."""

    def post_review(self, pull: PullRequest, body: str, comments: Sequence[LineComment]) -> None:
        """It neither approves nor asks for changes. The lines must be in its diff."""
