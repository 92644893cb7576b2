"""A real Gitea on loopback, and repositories on it in which tests act as three people.

`GiteaRepository` has the same helpers as `GitHubRepository`, so one test can run against both.
"""

import getpass
import os
import socket
import subprocess
import time
from itertools import count, takewhile
from pathlib import Path

import httpx

from tests.support.hosted import PEOPLE, HostedRepository

INSTALLED = Path(__file__).parents[2] / ".tools/gitea/bin"
_PASSWORD = "only-for-these-tests"
_EVENTS = {"approve": "APPROVED"}
_SETTINGS = """\
RUN_USER = {user}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
[api]
; So that a few comments are enough to need a second page.
MAX_RESPONSE_ITEMS = 3
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


class Gitea:
    def __init__(self, folder):
        self.folder = Path(folder)
        self._names = (f"app{number}" for number in count(1))

    def __enter__(self):
        assert (INSTALLED / "gitea").exists(), "`make test` installs Gitea"
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        settings, log = self.folder / "app.ini", self.folder / "output"
        settings.write_text(_SETTINGS.format(user=getpass.getuser(), folder=self.folder, port=port))
        argv = [INSTALLED / "gitea", "--config", settings, "--work-path", self.folder, "web"]
        env = {
            "PATH": f"{INSTALLED}:{os.environ['PATH']}",
            "HOME": str(self.folder),
            "USER": getpass.getuser(),
        }
        with log.open("wb") as output:
            self._server = subprocess.Popen(
                argv, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        self.client = httpx.Client(base_url=self.url, timeout=120, trust_env=False, verify=False)
        try:
            self._wait_for_start(log)
            # The first to sign up is the server's admin, which none of the three may be.
            self.tokens = {name: self._sign_up(name) for name in ("operator", *PEOPLE)}
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.client.close()
        self._server.kill()
        self._server.wait()

    def repository(self, organization=None):
        """An empty one, which is public."""
        return GiteaRepository(self, next(self._names), organization)

    def _wait_for_start(self, log):
        deadline = time.monotonic() + 180
        while True:
            try:
                self.client.get("/api/v1/version")
                return
            except httpx.TransportError:
                assert self._server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)

    def _sign_up(self, name):
        """By the form, since each start of `gitea admin` costs as much as a whole test."""
        form = {"user_name": name, "email": f"{name}@example.invalid"}
        self.client.post("/user/sign_up", data=form | {"password": _PASSWORD, "retype": _PASSWORD})
        self.client.cookies.clear()
        made = self.client.post(
            f"/api/v1/users/{name}/tokens",
            auth=(name, _PASSWORD),
            json={"name": "tests", "scopes": ["all"]},
        )
        return made.raise_for_status().json()["sha1"]


class GiteaRepository(HostedRepository):
    kind = "gitea"
    token_variable = "GITEA_TOKEN"

    def __init__(self, server, name, organization):
        self._server = server
        self.url, self.repo, self.tokens = (
            server.url,
            f"{organization or 'owner'}/{name}",
            server.tokens,
        )
        self.clone_url = f"{self.url}/{self.repo}.git"
        self.bare = server.folder / f"data/gitea-repositories/{self.repo}.git"
        if organization:
            self.api("POST", "/api/v1/orgs", username=organization)
        holder = f"orgs/{organization}" if organization else "user"
        self.api("POST", f"/api/v1/{holder}/repos", name=name, default_branch="main")
        self.add_collaborator("writer", "write")

    def api(self, method, path, by="owner", **body):
        """`path` is from the repository's own address, unless it starts with /api."""
        path = path if path.startswith("/api") else f"/api/v1/repos/{self.repo}{path}"
        headers = {"Authorization": f"token {self.tokens[by]}"}
        answer = self._server.client.request(method, path, headers=headers, json=body or None)
        assert answer.is_success, f"{method} {path}: {answer.status_code} {answer.text}"
        return answer.json() if answer.content else None

    def add_collaborator(self, user, permission):
        self.api("PUT", f"/collaborators/{user}", permission=permission)

    def file_issue(self, title, body="", by="owner"):
        return self.api("POST", "/issues", by, title=title, body=body)["number"]

    def open_pull(self, branch, title="A change", body="", by="owner", target="main"):
        pull = self.api("POST", "/pulls", by, head=branch, base=target, title=title, body=body)
        return pull["number"]

    def comment(self, number, body, by="writer"):
        self.api("POST", f"/issues/{number}/comments", by, body=body)

    def review(self, number, body="", by="writer", state="comment", lines=()):
        comments = [{"path": path, "new_position": n, "body": text} for path, n, text in lines]
        event = _EVENTS.get(state, state.upper())
        path = f"/pulls/{number}/reviews"
        # Gitea wants a body even for a review that is left pending.
        body = body or ("Unfinished" if state == "pending" else "")
        return self.api("POST", path, by, event=event, body=body, comments=comments)["id"]

    def submit_review(self, number, review, by="writer", body="Finished"):
        self.api("POST", f"/pulls/{number}/reviews/{review}", by, event="COMMENT", body=body)

    def dismiss_review(self, number, review):
        self.api("POST", f"/pulls/{number}/reviews/{review}/dismissals", message="Not needed")

    def set_status(self, commit, state, name="tests", description=""):
        self.api("POST", f"/statuses/{commit}", state=state, context=name, description=description)

    def merge(self, number):
        # Gitea looks for conflicts in the background, and refuses until it has.
        _wait_for(lambda: self.api("GET", f"/pulls/{number}")["mergeable"], "it cannot be merged")
        self.api("POST", f"/pulls/{number}/merge", Do="merge")

    def close(self, number):
        self.api("PATCH", f"/issues/{number}", state="closed")

    def pulls(self):
        return self._all("/pulls?state=all&sort=oldest&")

    def said(self, number):
        texts = self.api("GET", f"/issues/{number}/comments")
        is_pull = self.api("GET", f"/issues/{number}")["pull_request"]
        for review in self._all(f"/pulls/{number}/reviews?") if is_pull else ():
            if review["state"] not in ("PENDING", "REQUEST_REVIEW"):
                texts += [review] if review["body"] else []
                texts += self.api("GET", f"/pulls/{number}/reviews/{review['id']}/comments")
        return [
            {
                "author": t["user"]["login"],
                "body": t["body"],
                "path": t.get("path"),
                "line": t.get("position"),
            }
            for t in texts
        ]

    def _all(self, query):
        pages = (self.api("GET", f"{query}page={page}") for page in count(1))
        return [entry for page in takewhile(bool, pages) for entry in page]

    def _move(self, branch, commit):
        """By a push, since Gitea learns of a branch from its hooks."""
        self.git("push", "-q", "--no-verify", self.push_url(), f"{commit}:refs/heads/{branch}")
        # The first push takes effect in the background.
        _wait_for(lambda: not self.api("GET", "")["empty"], "the repository is still empty")


def _wait_for(condition, otherwise):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, otherwise
        time.sleep(0.1)
