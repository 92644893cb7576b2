"""The REST routes of the mock of GitHub. Each gives only the fields that mean something here."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlencode

ROUTES = {}
_REVIEW_STATES = {"COMMENT": "comment", "APPROVE": "approve", "REQUEST_CHANGES": "request_changes"}


class Refusal(Exception):
    def __init__(self, status, message, *errors):
        super().__init__(status, {"message": message} | ({"errors": errors} if errors else {}))


@dataclass
class Call:
    hub: object
    user: str
    path: str
    query: dict
    body: dict | None
    headers: dict = field(default_factory=dict)

    def page(self, entries):
        size = min(int(self.query.get("per_page", 30)), self.hub.page_size)
        page = int(self.query.get("page", 1))
        if page * size < len(entries):
            query = urlencode(self.query | {"page": page + 1})
            self.headers["Link"] = f'<{self.hub.links_to}{self.path}?{query}>; rel="next"'
        return entries[(page - 1) * size : page * size]

    def counted(self, name, entries):
        return 200, {"total_count": len(entries), name: self.page(entries)}

    def item(self, number, is_pull=False):
        item = self.hub.items.get(int(number))
        if not item or (is_pull and not item.branch):
            raise Refusal(404, "Not Found")
        return item


def route(method, template):
    return lambda function: ROUTES.setdefault((method, template), function)


@route("GET", "")
def repository(call):
    return 200, {"id": 1, "default_branch": call.hub.git("symbolic-ref", "--short", "HEAD")}


@route("GET", "/collaborators/{username}/permission")
def permission(call, user):
    if call.hub.permissions[call.user] == "read":
        raise Refusal(403, "Must have push access to view collaborator permission.")
    if user not in call.hub.permissions:
        raise Refusal(404, f"{user} is not a user")
    return 200, {"permission": call.hub.permissions[user], "user": {"login": user}}


@route("GET", "/issues/{issue_number}")
def issue(call, number):
    item = call.item(number)
    return 200, {
        "number": item.number,
        "html_url": f"{call.hub.url}/{call.hub.repo}/{'pull' if item.branch else 'issues'}/{number}",
        "title": item.title,
        "body": item.body or None,
        "user": {"login": item.author},
    } | ({"pull_request": {}} if item.branch else {})


@route("POST", "/issues/{issue_number}/comments")
def add_comment(call, number):
    text = call.hub.comment(call.item(number).number, call.body["body"], call.user)
    return 201, {"id": text.id, "body": text.body}


@route("GET", "/pulls")
def pulls(call):
    found = [
        pull
        for pull in call.hub.pulls()
        if call.query.get("state", "open") in ("all", pull["state"])
        and call.query.get("head") in (None, f"owner:{pull['head']['ref']}")
        and call.query.get("base") in (None, pull["base"]["ref"])
    ]
    return 200, call.page([{k: v for k, v in pull.items() if k != "merged"} for pull in found])


@route("POST", "/pulls")
def open_pull(call):
    hub, branch, target = call.hub, call.body["head"], call.body["base"]
    for name in ("head", "base"):
        if not hub.tip(call.body[name]):
            raise Refusal(422, "Validation Failed", {"field": name, "code": "invalid"})
    if any((i.branch, i.target, i.state) == (branch, target, "open") for i in hub.items.values()):
        error = {"code": "custom", "message": f"A pull request already exists for owner:{branch}."}
        raise Refusal(422, "Validation Failed", error)
    number = hub.open_pull(branch, call.body["title"], call.body.get("body"), call.user, target)
    hub.items[number].is_draft = call.body.get("draft", False)
    return 201, hub.pull_json(hub.items[number])


@route("GET", "/pulls/{pull_number}")
def pull(call, number):
    return 200, call.hub.pull_json(call.item(number, is_pull=True))


@route("PATCH", "/pulls/{pull_number}")
def edit_pull(call, number):
    item = call.item(number, is_pull=True)
    item.title, item.body = call.body.get("title", item.title), call.body.get("body", item.body)
    return 200, call.hub.pull_json(item)


@route("POST", "/pulls/{pull_number}/reviews")
def add_review(call, number):
    item, comments = call.item(number, is_pull=True), call.body.get("comments", ())
    span = f"{item.target}...{call.body.get('commit_id', item.commit)}"
    for comment in comments:
        diff = call.hub.git("diff", span, "--", comment["path"])
        hunks = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", diff, re.MULTILINE)
        if not any(0 <= comment["line"] - int(start) < int(size or 1) for start, size in hunks):
            raise Refusal(422, "Unprocessable Entity", "Line could not be resolved")
    lines = [(comment["path"], comment["line"], comment["body"]) for comment in comments]
    state = _REVIEW_STATES.get(call.body.get("event"), "pending")
    return 200, {"id": call.hub.review(item.number, call.body["body"], call.user, state, lines)}


@route("POST", "/pulls/{pull_number}/comments/{comment_id}/replies")
def reply(call, number, first):
    for thread in call.item(number, is_pull=True).threads:
        if str(thread.comments[0].id) == first:
            return 201, {
                "id": call.hub.answer(int(number), thread, call.body["body"], call.user).id
            }
    raise Refusal(404, "Parent comment not found")


@route("GET", "/commits/{ref}/status")
def combined_status(call, commit):
    latest = {status["context"]: status for at, status in call.hub.statuses if at == commit}
    return call.counted("statuses", list(latest.values()))


@route("GET", "/commits/{ref}/check-runs")
def check_runs(call, commit):
    """Each is in a suite of its own, so `filter=latest` leaves them all."""
    runs = [run for run in reversed(call.hub.check_runs) if run["head_sha"] == commit]
    return call.counted("check_runs", runs)


@route("GET", "/actions/runs")
def workflow_runs(call):
    runs = [run for run, _ in reversed(call.hub.workflow_runs)]
    commit = call.query.get("head_sha")
    return call.counted("workflow_runs", [run for run in runs if commit in (None, run["head_sha"])])


@route("GET", "/actions/runs/{run_id}/jobs")
def jobs(call, number):
    [found] = [jobs for run, jobs in call.hub.workflow_runs if run["id"] == int(number)]
    steps = [[{"name": "Run the tests", "conclusion": job["conclusion"]}] for job, _ in found]
    return call.counted(
        "jobs", [job | {"steps": s} for (job, _), s in zip(found, steps, strict=True)]
    )


@route("GET", "/actions/jobs/{job_id}/logs")
def job_log(call, number):
    call.headers["Location"] = f"{call.hub.storage.url}/logs/{number}"
    return 302, b""
