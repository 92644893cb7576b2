"""What a repository on the real Gitea and one on the mock of GitHub have in common.

Each also has these helpers, in which `by` is one of `PEOPLE`:

    add_collaborator(user, "read" or "write")
    file_issue(title, body, by) -> number
    open_pull(branch, title, body, by, target) -> number
    comment(number, body, by)
    review(number, body, by, state, lines=[(path, line, body)]) -> id
        where state is comment, approve, request_changes or pending
    submit_review(number, id, by), dismiss_review(number, id)
    set_status(commit, state, name, description)
        where state is success, failure, error or pending
    merge(number), close(number)
    pulls() -> [{number, title, body, state, draft, merged, head: {ref, sha}, base: {ref}}]
    said(number) -> [{author, body, path, line}], of the conversation and then the reviews
"""

import os
import subprocess

PEOPLE = ("owner", "writer", "stranger")


class HostedRepository:
    """Has `kind`, `url`, `repo`, `clone_url`, `tokens`, `token_variable`, and its folder `bare`."""

    @property
    def settings(self):
        """For `project.configure(forge=...)`."""
        return {"kind": self.kind, "url": self.url, "repo": self.repo}

    def env(self, by="owner"):
        return {self.token_variable: self.tokens[by]}

    def push_url(self, by="owner"):
        return self.clone_url.replace("://", f"://{by}:{self.tokens[by]}@")

    def git(self, *args, stdin=None):
        """In the server's own copy."""
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0"}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": "A Teammate", f"GIT_{role}_EMAIL": "mate@example.invalid"}
        done = subprocess.run(
            ["git", "--git-dir", self.bare, *args], input=stdin, env=env, capture_output=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.decode().removesuffix("\n")

    def tip(self, branch):
        return self.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}") or None

    def file(self, branch, path):
        return self.git("show", f"{branch}:{path}") + "\n"

    def commit(self, branch, files, message="A teammate's change", start="main"):
        """Push a commit, and return it. A new branch begins at `start`. None deletes a file."""

        def data(text):
            return f"data {len(text.encode())}\n{text}\n"

        parent = self.tip(branch) or self.tip(start)
        script = "commit refs/tests/next\ncommitter A Teammate <mate@example.invalid> now\n"
        script += data(message) + (f"from {parent}\n" if parent else "")
        for path, text in files.items():
            script += f"D {path}\n" if text is None else f"M 644 inline {path}\n{data(text)}"
        self.git("fast-import", "--quiet", "--force", "--date-format=now", stdin=script.encode())
        commit = self.git("rev-parse", "refs/tests/next")
        self.git("update-ref", "-d", "refs/tests/next")
        self._move(branch, commit)
        return commit
