"""The forge protocol on GitHub."""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote

from turning_git.forge.github.api import Api
from turning_git.forge.github.ci import CiReader
from turning_git.forge.github.comments import issue_comments, pull_request_comments
from turning_git.forge.protocol import Ci, Comment, LineComment, PullRequest
from turning_git.forge.rest import Permission, Pull, RestForge


class GitHub(RestForge):
    def __init__(self, url: str, repo: str, token: str) -> None:
        self._api = Api(url, repo, token)
        self._ci = CiReader(self._api)
        super().__init__(url, repo, token, self._api)

    def open_pull_request(
        self, branch: str, target: str, title: str, body: str, *, is_draft: bool
    ) -> PullRequest:
        return self._open(branch, target, title=title, body=body, draft=is_draft)

    def update_pull_request(
        self, pull: PullRequest, title: str, body: str, *, is_draft: bool
    ) -> PullRequest:
        edited = self._edit(pull.number, title, body)
        if edited.draft == is_draft:
            return edited.summary()
        name = "convertPullRequestToDraft" if is_draft else "markPullRequestReadyForReview"
        mutation = f"""mutation($id: ID!) {{
            {name}(input: {{pullRequestId: $id}}) {{ pullRequest {{ found: isDraft }} }}
        }}"""
        now_draft = self._api.graphql(mutation, bool, id=edited.node_id)
        return replace(edited.summary(), is_draft=now_draft)

    def comments(self, number: int) -> list[Comment]:
        return pull_request_comments(self._api, number)

    def ci(self, commit: str) -> Ci:
        return self._ci.read(commit)

    def reply(self, number: int, body: str, thread: str | None = None) -> None:
        if thread is None:
            self._comment(number, body)
        else:
            self._api.once("POST", f"/pulls/{number}/comments/{thread}/replies", {"body": body})

    def post_review(self, pull: PullRequest, body: str, comments: Sequence[LineComment]) -> None:
        lines = [
            {"path": c.path, "line": c.line, "side": "RIGHT", "body": c.body} for c in comments
        ]
        review = {"commit_id": pull.commit, "event": "COMMENT", "body": body, "comments": lines}
        self._api.once("POST", f"/pulls/{pull.number}/reviews", review)

    def _issue_comments(self, number: int) -> list[Comment]:
        return issue_comments(self._api, number)

    def _may_write(self, user: str) -> bool:
        reply = self._api.get(f"/collaborators/{quote(user, safe='')}/permission")
        return reply.read(Permission).allows_writing

    def _open_pulls(self, branch: str, target: str) -> list[Pull]:
        pages = self._api.pages(
            "/pulls", state="open", head=f"{self._api.owner}:{branch}", base=target
        )
        return [pull for page in pages for pull in page.read(list[Pull])]
