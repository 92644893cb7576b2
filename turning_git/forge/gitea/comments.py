"""What people wrote on a Gitea. Its API does not say who edited a comment."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from msgspec import Struct

from turning_git.forge.gitea.api import Api
from turning_git.forge.protocol import Comment
from turning_git.forge.rest import User, login_of

_ACTIONS_USER = -2
_SUBMITTED = ("COMMENT", "APPROVED", "REQUEST_CHANGES")


class _Text(Struct, kw_only=True):
    id: int
    body: str
    html_url: str
    user: User | None = None

    def comment(self, kind: str) -> Comment:
        is_bot = self.user is not None and self.user.id == _ACTIONS_USER
        return Comment(f"{kind}-{self.id}", login_of(self.user), self.body, self.html_url, is_bot)


class _Remark(_Text):
    created_at: datetime


class Review(_Text):
    state: str
    submitted_at: datetime
    dismissed: bool
    comments_count: int


class _OnLine(_Text):
    created_at: datetime
    path: str
    position: int
    original_position: int
    diff_hunk: str
    resolver: User | None = None

    @property
    def place(self) -> tuple[str, int, int]:
        return self.path, self.position, self.original_position


def issue_comments(api: Api, number: int) -> list[Comment]:
    return [comment for _, comment in _conversation(api, number)]


def reviews_of(api: Api, number: int) -> list[Review]:
    return api.all(f"/pulls/{number}/reviews", list[Review])


def pull_request_comments(api: Api, number: int) -> list[Comment]:
    dated = _conversation(api, number)
    reviews = [review for review in reviews_of(api, number) if review.state in _SUBMITTED]
    verdicts = {login_of(review.user): review for review in reviews if review.state != "COMMENT"}
    for review in reviews:
        # Gitea dismisses a request for changes by itself when its author asks for more.
        last = verdicts.get(login_of(review.user), review)
        is_dismissed = review.dismissed and (last.dismissed or last.state == "APPROVED")
        if review.body.strip():
            is_settled = is_dismissed or review.state == "APPROVED"
            comment = replace(review.comment("review"), asks_nothing=is_settled)
            dated.append((review.submitted_at, comment))
        if review.comments_count:
            dated += _on_lines(api, number, review, is_dismissed=is_dismissed)
    # A page can repeat an entry of the one before, if something was added between the two.
    ordered = sorted(dated, key=lambda pair: pair[0])
    return list({comment.key: comment for _, comment in ordered}.values())


def _conversation(api: Api, number: int) -> list[tuple[datetime, Comment]]:
    remarks = api.all(f"/issues/{number}/comments", list[_Remark])
    return [(remark.created_at, remark.comment("comment")) for remark in remarks]


def _on_lines(
    api: Api, number: int, review: Review, *, is_dismissed: bool
) -> Iterator[tuple[datetime, Comment]]:
    texts = api.get(f"/pulls/{number}/reviews/{review.id}/comments").read(list[_OnLine])
    # Only the first comment of a thread is marked.
    resolved = {text.place for text in texts if text.resolver}
    for text in sorted(texts, key=lambda text: text.id):
        comment = replace(
            text.comment("line"),
            path=text.path,
            line=text.position or text.original_position or None,
            diff=text.diff_hunk,
            asks_nothing=is_dismissed or text.place in resolved,
        )
        yield max(text.created_at, review.submitted_at), comment
