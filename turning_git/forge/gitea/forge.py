"""The forge protocol on Gitea and Forgejo."""

import re
from collections.abc import Sequence
from dataclasses import replace

from turning_git.errors import Refused
from turning_git.forge.client import Client
from turning_git.forge.gitea.api import Api
from turning_git.forge.gitea.comments import issue_comments, pull_request_comments, reviews_of
from turning_git.forge.gitea.writers import may_write
from turning_git.forge.protocol import Ci, Comment, LineComment, PullRequest
from turning_git.forge.rest import Pull, RestForge, User, login_of
from turning_git.forge.statuses import Status, ci_of_statuses

# A draft is a pull request whose title starts in one of these ways.
_DRAFT = re.compile(r"^(?:(?:WIP:|\[WIP\])\s*)+", re.IGNORECASE)
_LONGEST_TITLE = 255


def answers_as_gitea(url: str) -> bool:
    """Asked without a token."""
    reply = Client(url, token="").exchange("GET", "/api/v1/version")
    if reply.status == 403:
        return b"Only signed in user" in reply.body
    return reply.status == 200 and bool(re.match(rb'\s*\{\s*"version"\s*:', reply.body))


class Gitea(RestForge):
    def __init__(self, url: str, repo: str, token: str) -> None:
        self._api = Api(url, repo, token)
        super().__init__(url, repo, token, self._api)

    def open_pull_request(
        self, branch: str, target: str, title: str, body: str, *, is_draft: bool
    ) -> PullRequest:
        return self._open(branch, target, title=_marked(title, is_draft), body=body)

    def update_pull_request(
        self, pull: PullRequest, title: str, body: str, *, is_draft: bool
    ) -> PullRequest:
        return self._summary(self._edit(pull.number, _marked(title, is_draft), body))

    def comments(self, number: int) -> list[Comment]:
        return pull_request_comments(self._api, number)

    def ci(self, commit: str) -> Ci:
        # Oldest first, so that a status which is set meanwhile moves none to another page.
        path = f"/commits/{commit}/statuses"
        return ci_of_statuses(self._api.all(path, list[Status], sort="highestindex"))

    def reply(self, number: int, body: str, thread: str | None = None) -> None:
        self._comment(number, body)

    def post_review(self, pull: PullRequest, body: str, comments: Sequence[LineComment]) -> None:
        self._require_no_pending_review(pull)
        lines = [{"path": c.path, "new_position": c.line, "body": c.body} for c in comments]
        review = {"commit_id": pull.commit, "event": "COMMENT", "body": body, "comments": lines}
        self._api.once("POST", f"/pulls/{pull.number}/reviews", review)

    def _require_no_pending_review(self, pull: PullRequest) -> None:
        """Gitea would publish it as a part of ours."""
        reviews = reviews_of(self._api, pull.number)
        pending = {login_of(review.user) for review in reviews if review.state == "PENDING"}
        if pending and self._api.get(f"{self._api.root}/user").read(User).login in pending:
            hint = "submit it or delete its comments, and try again"
            raise Refused(f"you have an unfinished review of {pull.url}", hint=hint)

    def _summary(self, pull: Pull) -> PullRequest:
        title = _DRAFT.sub("", pull.title)
        return replace(
            pull.summary(),
            title=title,
            is_draft=pull.draft or title != pull.title,
            # Once the branch is deleted, `ref` is refs/pull/N/head.
            branch=pull.head.label or pull.head.ref,
        )

    def _issue_comments(self, number: int) -> list[Comment]:
        return issue_comments(self._api, number)

    def _may_write(self, user: str) -> bool:
        return may_write(self._api, user)

    def _open_pulls(self, branch: str, target: str) -> list[Pull]:
        # The route that takes the two branches gives the oldest, even if that one is closed.
        return self._api.all("/pulls", list[Pull], state="open", sort="oldest")


def _marked(title: str, is_draft: bool) -> str:
    return (("WIP: " if is_draft else "") + _DRAFT.sub("", title))[:_LONGEST_TITLE]
