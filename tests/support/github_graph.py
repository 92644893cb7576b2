"""The mock of GitHub as GraphQL sees it. The real `graphql` library runs each query over this."""

from tests.support.github_schemas import run_graphql

_DRAFT_AFTER = {"markPullRequestReadyForReview": False, "convertPullRequestToDraft": True}


def answer_graphql(hub, user, request):
    issues, pulls, nodes = {}, {}, {}
    for item in hub.items.values():
        threads = [_thread(hub, thread, user) for thread in item.threads]
        threads = [thread for thread in threads if thread["comments"]]
        nodes |= {thread["id"]: thread for thread in threads}
        (pulls if item.branch else issues)[item.number] = {
            "comments": [_text(hub, text) for text in item.comments],
            "reviews": [_text(hub, review) for review in item.reviews if _shown(review, user)],
            "reviewThreads": threads,
        }
    root = {"repository": {hub.repo: {"issue": issues, "pullRequest": pulls}}, "node": nodes}
    for name, is_draft in _DRAFT_AFTER.items():
        root[name] = {f"PR_{number}": {"pullRequest": {"isDraft": is_draft}} for number in pulls}
    answer, mutations = run_graphql(request["query"], request.get("variables"), root, hub.page_size)
    for error in answer.get("errors", ()):
        assert error["message"].startswith("Could not resolve"), error
        error["type"] = "NOT_FOUND"
    for name, node in mutations:
        hub.items[int(node.removeprefix("PR_"))].is_draft = _DRAFT_AFTER[name]
    return answer


def _shown(review, user):
    """A pending review is shown to its author, who may be the token's owner."""
    return review.submitted or review.author == user


def _actor(name):
    kind = "Bot" if name and name.endswith("[bot]") else "User"
    return name and {"__typename": kind, "login": name.removesuffix("[bot]")}


def _text(hub, text):
    return {
        "fullDatabaseId": str(text.id),
        "url": f"{hub.url}/{hub.repo}#comment-{text.id}",
        "body": text.body,
        "author": _actor(text.author),
        "editor": _actor(text.editor),
        "createdAt": hub.time(text.id),
        "lastEditedAt": text.editor and hub.time(text.id + 1),
        "state": text.state,
        "submittedAt": text.submitted and hub.time(text.submitted),
        "pullRequestReview": text.review and _text(hub, text.review),
    }


def _thread(hub, thread, user):
    hunk = {"diffHunk": f"@@ -{thread.line} +{thread.line} @@"}
    return {
        "__typename": "PullRequestReviewThread",
        "id": f"THREAD_{thread.comments[0].id}",
        "path": thread.path,
        "line": thread.line,
        "originalLine": thread.line,
        "isResolved": thread.is_resolved,
        "comments": [_text(hub, t) | hunk for t in thread.comments if _shown(t.review, user)],
    }
