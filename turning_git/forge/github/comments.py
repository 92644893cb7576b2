"""What people wrote, from GraphQL, which alone says who edited it and what is resolved."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Generic, TypeVar

from msgspec import Struct, field

from turning_git.forge.github.api import Api
from turning_git.forge.protocol import Comment
from turning_git.forge.rest import GHOST

T = TypeVar("T")

_TEXT = """fullDatabaseId body url createdAt lastEditedAt
    author { __typename login } editor { __typename login }"""
_MORE = "pageInfo { hasNextPage endCursor }"
_REVIEW = f"{_TEXT} state submittedAt"
_ON_LINES = f"nodes {{ {_TEXT} diffHunk pullRequestReview {{ fullDatabaseId }} }} {_MORE}"
_THREAD = f"id isResolved path line originalLine comments(first: 50) {{ {_ON_LINES} }}"
_REST_OF_THREAD = f"""query($id: ID!, $after: String) {{ node(id: $id) {{
    ... on PullRequestReviewThread {{
        found: comments(first: 100, after: $after) {{ {_ON_LINES} }}
    }}
}} }}"""


class _Actor(Struct):
    login: str
    kind: str = field(name="__typename")

    @property
    def name(self) -> str:
        """As REST spells it. Otherwise an app could pass for the person of the same name."""
        return f"{self.login.removesuffix('[bot]')}[bot]" if self.kind == "Bot" else self.login


class _Numbered(Struct):
    id: str | int = field(name="fullDatabaseId")


class _Text(_Numbered, rename="camel"):
    body: str
    url: str
    created_at: str
    last_edited_at: str | None
    author: _Actor | None
    editor: _Actor | None

    def comment(self, kind: str) -> Comment:
        unknown_editor = GHOST if self.last_edited_at else None
        return Comment(
            key=f"{kind}-{self.id}",
            author=self.author.name if self.author else GHOST,
            body=self.body,
            url=self.url,
            is_bot=self.author is not None and self.author.kind == "Bot",
            editor=self.editor.name if self.editor else unknown_editor,
        )


class _Review(_Text, rename="camel"):
    state: str
    submitted_at: str | None


class _OnLine(_Text, rename="camel"):
    diff_hunk: str
    pull_request_review: _Numbered | None


class _PageInfo(Struct, rename="camel"):
    has_next_page: bool
    end_cursor: str | None


class _Page(Struct, Generic[T], rename="camel"):
    nodes: list[T | None]
    page_info: _PageInfo

    @property
    def after(self) -> str | None:
        return self.page_info.end_cursor if self.page_info.has_next_page else None


class _Thread(Struct, rename="camel"):
    id: str
    is_resolved: bool
    path: str
    line: int | None
    original_line: int | None
    comments: _Page[_OnLine]


def issue_comments(api: Api, number: int) -> list[Comment]:
    texts = _all(api, number, "issue", "comments", _TEXT, _Page[_Text])
    return [text.comment("comment") for text in texts]


def pull_request_comments(api: Api, number: int) -> list[Comment]:
    texts = _all(api, number, "pullRequest", "comments", _TEXT, _Page[_Text])
    dated = [(text.created_at, text.comment("comment")) for text in texts]
    reviews = _all(api, number, "pullRequest", "reviews", _REVIEW, _Page[_Review])
    submitted = {review.id: review for review in reviews if review.state != "PENDING"}
    for review in submitted.values():
        if review.body.strip():
            is_settled = review.state in ("APPROVED", "DISMISSED")
            comment = replace(review.comment("review"), asks_nothing=is_settled)
            dated.append((review.submitted_at or review.created_at, comment))
    # Threads are read last, so a review that is submitted meanwhile is left whole for next time.
    if submitted:
        for thread in _all(api, number, "pullRequest", "reviewThreads", _THREAD, _Page[_Thread]):
            dated += _in_thread(api, thread, submitted)
    return [comment for _, comment in sorted(dated, key=lambda pair: pair[0])]


def _in_thread(
    api: Api, thread: _Thread, submitted: dict[str | int, _Review]
) -> Iterator[tuple[str, Comment]]:
    page = thread.comments
    texts = list(filter(None, page.nodes))
    while page.after:
        page = api.graphql(_REST_OF_THREAD, _Page[_OnLine], id=thread.id, after=page.after)
        texts += filter(None, page.nodes)
    for text in texts:
        if text.pull_request_review and (review := submitted.get(text.pull_request_review.id)):
            comment = replace(
                text.comment("line"),
                path=thread.path,
                line=thread.line or thread.original_line,
                diff=text.diff_hunk,
                thread=str(texts[0].id),
                asks_nothing=thread.is_resolved or review.state == "DISMISSED",
            )
            yield review.submitted_at or text.created_at, comment


def _all(
    api: Api, number: int, parent: str, name: str, fields: str, kind: type[_Page[T]]
) -> Iterator[T]:
    query = f"""query($owner: String!, $name: String!, $number: Int!, $after: String) {{
        repository(owner: $owner, name: $name) {{ {parent}(number: $number) {{
            found: {name}(first: 100, after: $after) {{ nodes {{ {fields} }} {_MORE} }}
        }} }}
    }}"""
    after = None
    while True:
        page = api.graphql(query, kind, owner=api.owner, name=api.name, number=number, after=after)
        yield from filter(None, page.nodes)
        if not (after := page.after):
            return
