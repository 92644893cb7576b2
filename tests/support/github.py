"""A mock of one repository on GitHub Enterprise: its state, and how a test changes it.

`github_server.py` serves it. The helpers that it shares with Gitea are listed in `hosted.py`.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from tests.support.github_server import Server
from tests.support.hosted import PEOPLE, HostedRepository

_STATES = {"comment": "COMMENTED", "approve": "APPROVED", "request_changes": "CHANGES_REQUESTED"}


@dataclass
class Text:
    """A comment or a review. Ids rise, so they also serve as the clock."""

    id: int
    author: str | None
    body: str
    editor: str | None = None
    state: str | None = None
    submitted: int | None = None
    review: "Text | None" = None


@dataclass
class Thread:
    path: str
    line: int
    comments: list
    is_resolved: bool = False


@dataclass
class Item:
    """An issue, or with a branch, a pull request."""

    number: int
    author: str
    title: str
    body: str
    branch: str | None = None
    target: str | None = None
    commit: str | None = None
    is_draft: bool = False
    is_from_fork: bool = False
    state: str = "open"
    comments: list = field(default_factory=list)
    reviews: list = field(default_factory=list)
    threads: list = field(default_factory=list)


@dataclass
class Fault:
    status: int | None
    headers: dict
    message: str
    times: int
    on: str
    is_stored: bool = False


class GitHubRepository(HostedRepository):
    """On leaving its `with`, it fails the test if a request or a reply broke GitHub's schemas.

    A fault meets the next API requests whose `METHOD path` contains `on`.
    """

    kind = "github"
    token_variable = "GH_TOKEN"
    repo = "owner/app"

    def __init__(self, folder):
        self.bare = Path(folder, f"{self.repo}.git")
        self.tokens = {name: f"mock-token-of-the-{name}" for name in PEOPLE}
        self.permissions = {"owner": "admin", "writer": "write", "stranger": "read"}
        self.items, self.statuses, self.check_runs, self.workflow_runs = {}, [], [], []
        self.page_size = 100
        self.is_private = False
        self.forbidden = set()
        """Pieces of the paths that the token has no permission for, such as `/check-runs`."""
        self.faults = []
        self.requests = []
        """Each as `METHOD path`, with its Authorization header."""
        self._ids = count(3_000_000_000)

    def __enter__(self):
        self.bare.mkdir(parents=True)
        self.git("init", "-q", "--bare", "--template=", "--initial-branch=main")
        with (self.bare / "config").open("a") as config:
            config.write("[uploadpack]\nallowFilter = true\nallowAnySHA1InWant = true\n")
        self._server, self.storage = Server(self), Server(self)
        self.url = self.links_to = self._server.url
        self.clone_url = f"{self.url}/{self.repo}.git"
        return self

    def __exit__(self, *exception):
        for server in (self._server, self.storage):
            server.stop()
        assert not self._server.mistakes, "\n\n".join(self._server.mistakes)

    def rate_limit(self, times=1, status=403, headers=None, on=""):
        """With the status 200, it is the limit as GraphQL reports it."""
        self.faults.append(Fault(status, headers or {}, "API rate limit exceeded", times, on))

    def outage(self, times=1, status=503, on=""):
        """With the status None, the connection is dropped."""
        self.faults.append(Fault(status, {}, "Server Error", times, on))

    def redirect(self, location):
        self.faults.append(Fault(301, {"Location": location}, "Moved Permanently", 1, ""))

    def lose_answer(self, on="POST /repos"):
        """The request is carried out, but answered with a 502."""
        self.faults.append(Fault(502, {}, "Server Error", 1, on, is_stored=True))

    def add_collaborator(self, user, permission):
        self.permissions[user] = permission

    def file_issue(self, title, body="", by="owner"):
        number = len(self.items) + 1
        self.items[number] = Item(number, by, title, body)
        return number

    def open_pull(self, branch, title="A change", body="", by="owner", target="main"):
        pull = self.items[self.file_issue(title, body, by)]
        pull.branch, pull.target = branch, target
        self.follow_branches()
        return pull.number

    def comment(self, number, body, by="writer"):
        """`by` may also be NAME[bot], or None for a deleted account."""
        self.items[number].comments.append(text := Text(next(self._ids), by, body))
        return text

    def review(self, number, body="", by="writer", state="comment", lines=()):
        pull, review = self.items[number], Text(next(self._ids), by, body, state="PENDING")
        pull.reviews.append(review)
        for path, line, text in lines:
            pull.threads.append(
                Thread(path, line, [Text(next(self._ids), by, text, review=review)])
            )
        if state != "pending":
            review.state, review.submitted = _STATES[state], next(self._ids)
        return review.id

    def answer(self, number, thread, body, by="writer"):
        """In a thread. GitHub wraps the answer in a review of its own."""
        review = self._review(number, self.review(number, "", by))
        thread.comments.append(text := Text(next(self._ids), by, body, review=review))
        return text

    def submit_review(self, number, review, by="writer", body="Finished"):
        found = self._review(number, review)
        found.state, found.submitted, found.body = "COMMENTED", next(self._ids), body

    def dismiss_review(self, number, review):
        self._review(number, review).state = "DISMISSED"

    def set_status(self, commit, state, name="tests", description=""):
        status = {
            "id": next(self._ids),
            "state": state,
            "context": name,
            "description": description,
        }
        self.statuses.append((commit, status))

    def add_check_run(self, commit, name, conclusion, summary=None, app="linter"):
        """With no conclusion, it is still running."""
        run = self._result(commit, name, conclusion)
        self.check_runs.append(run | {"app": {"slug": app}, "output": {"summary": summary}})

    def add_workflow_run(self, commit, name, conclusion, jobs=(), event="pull_request"):
        """Each job is (name, conclusion, log). A log that is None has expired."""
        workflow = int.from_bytes(name.encode()) % 1_000_003
        run = self._result(commit, name, conclusion) | {"workflow_id": workflow, "event": event}
        made = [(self._result(commit, job, ended), log) for job, ended, log in jobs]
        self.workflow_runs.append((run, made))
        for job, ended, _ in jobs:
            self.add_check_run(commit, job, ended, app="github-actions")

    def merge(self, number):
        pull = self.items[number]
        self.follow_branches()
        assert not pull.is_draft, "a draft cannot be merged"
        tree = self.git("merge-tree", "--write-tree", pull.target, pull.commit)
        parents = ("-p", pull.target, "-p", pull.commit)
        pull.state = "merged"
        self._move(pull.target, self.git("commit-tree", *parents, "-m", "Merge a change", tree))

    def close(self, number):
        self.items[number].state = "closed"

    def pulls(self):
        return [self.pull_json(item) for item in self.items.values() if item.branch]

    def said(self, number):
        item = self.items[number]
        texts = [(text, None, None) for text in item.comments]
        for review in (review for review in item.reviews if review.submitted):
            texts += [(review, None, None)] if review.body else []
            texts += [
                (text, thread.path, thread.line)
                for thread in item.threads
                for text in thread.comments
                if text.review is review
            ]
        return [
            {"author": t.author, "body": t.body, "path": path, "line": n} for t, path, n in texts
        ]

    def follow_branches(self):
        for pull in self.items.values():
            if pull.branch and pull.state == "open":
                tip = self.tip(pull.branch)
                if tip not in (None, pull.commit):
                    pull.commit = tip
                    self.git("update-ref", f"refs/pull/{pull.number}/head", tip)

    def pull_json(self, pull):
        return {
            "number": pull.number,
            "node_id": f"PR_{pull.number}",
            "html_url": f"{self.url}/{self.repo}/pull/{pull.number}",
            "user": {"login": pull.author},
            "title": pull.title,
            "body": pull.body or None,
            "state": "open" if pull.state == "open" else "closed",
            "draft": pull.is_draft,
            "merged": pull.state == "merged",
            "merged_at": self.time(0) if pull.state == "merged" else None,
            "head": {"ref": pull.branch, "sha": pull.commit, "repo": {"id": 1 + pull.is_from_fork}},
            "base": {"ref": pull.target, "repo": {"id": 1}},
        }

    def time(self, tick):
        return datetime.fromtimestamp(tick, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def _result(self, commit, name, conclusion):
        number = next(self._ids)
        return {
            "id": number,
            "head_sha": commit,
            "name": name,
            "status": "completed" if conclusion else "in_progress",
            "conclusion": conclusion,
            "html_url": f"{self.url}/{self.repo}/runs/{number}",
        }

    def _review(self, number, review):
        return next(found for found in self.items[number].reviews if found.id == review)

    def _move(self, branch, commit):
        self.git("update-ref", f"refs/heads/{branch}", commit)
        self.follow_branches()
