"""The routes and replies in which Gitea follows GitHub."""

from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from turning_git.errors import TurningError
from turning_git.forge.client import Client
from turning_git.forge.protocol import Comment, Issue, PullRequest, Rejected, Unavailable

GHOST = "ghost"
"""What stands for an account that has been deleted."""


class User(Struct):
    login: str
    id: int = 0


class _Repository(Struct):
    id: int = 0
    default_branch: str = ""


class _Side(Struct):
    ref: str
    sha: str
    label: str | None = None
    repo: _Repository | None = None


class _Issue(Struct):
    number: int
    html_url: str
    title: str
    body: str | None = None
    user: User | None = None
    pull_request: dict[str, object] | None = None


class Pull(Struct):
    number: int
    html_url: str
    title: str
    state: str
    head: _Side
    base: _Side
    body: str | None = None
    user: User | None = None
    draft: bool = False
    merged_at: str | None = None
    node_id: str = ""

    def joins(self, branch: str, target: str) -> bool:
        """Anybody can open one from a fork's branch of the same name."""
        ours, theirs = self.base.repo, self.head.repo
        is_own = ours is not None and theirs is not None and ours.id == theirs.id
        return is_own and (self.head.ref, self.base.ref) == (branch, target)

    def summary(self) -> PullRequest:
        ended: Literal["merged", "closed"] = "merged" if self.merged_at else "closed"
        return PullRequest(
            number=self.number,
            url=self.html_url,
            author=login_of(self.user),
            title=self.title,
            body=self.body or "",
            state="open" if self.state == "open" else ended,
            is_draft=self.draft,
            branch=self.head.ref,
            commit=self.head.sha,
            target=self.base.ref,
        )


class Permission(Struct):
    permission: str

    @property
    def allows_writing(self) -> bool:
        return self.permission in ("write", "admin", "owner")


def login_of(user: User | None) -> str:
    return user.login if user else GHOST


class RestForge(ABC):
    def __init__(self, url: str, repo: str, token: str, client: Client) -> None:
        self.url, self.repo, self.token, self._client = url, repo, token, client

    def default_branch(self) -> str:
        return self._client.get("").read(_Repository).default_branch

    def issue(self, number: int) -> Issue:
        found = self._client.get(f"/issues/{number}").read(_Issue)
        if found.pull_request is not None:
            message = f"{found.html_url} is a pull request, not an issue"
            raise TurningError(message, hint=f"to review it: `turning review --pr {number}`")
        if found.number != number:
            message = f"issue {number} has been moved to {found.html_url}"
            raise TurningError(message, hint="run this in a clone of that repository")
        comments = tuple(self._issue_comments(number))
        author, body = login_of(found.user), found.body or ""
        return Issue(number, found.html_url, author, found.title, body, comments)

    def may_write(self, user: str) -> bool:
        if not user.strip("."):
            return False
        try:
            return self._may_write(user)
        except Rejected as error:
            if error.status == 401:
                raise
            return False

    def pull_request(self, number: int) -> PullRequest:
        return self._summary(self._client.get(f"/pulls/{number}").read(Pull))

    def find_pull_request(self, branch: str, target: str) -> PullRequest | None:
        found = (pull for pull in self._open_pulls(branch, target) if pull.joins(branch, target))
        return next(map(self._summary, found), None)

    def _open(self, branch: str, target: str, **fields: object) -> PullRequest:
        try:
            reply = self._client.once("POST", "/pulls", {"head": branch, "base": target, **fields})
        except Unavailable:
            # It may have been stored although the answer was lost.
            with suppress(Unavailable):
                if stored := self.find_pull_request(branch, target):
                    return stored
            raise
        return self._summary(reply.read(Pull))

    def _edit(self, number: int, title: str, body: str) -> Pull:
        fields = {"title": title, "body": body}
        return self._client.repeatable("PATCH", f"/pulls/{number}", fields).read(Pull)

    def _comment(self, number: int, body: str) -> None:
        self._client.once("POST", f"/issues/{number}/comments", {"body": body})

    def _summary(self, pull: Pull) -> PullRequest:
        return pull.summary()

    @abstractmethod
    def _issue_comments(self, number: int) -> list[Comment]: ...

    @abstractmethod
    def _may_write(self, user: str) -> bool: ...

    @abstractmethod
    def _open_pulls(self, branch: str, target: str) -> list[Pull]:
        """At least those from the branch to the target."""
