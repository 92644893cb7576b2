"""Giving a harness one attempt, in the layout that a run has."""

import subprocess

from turning_git.agents.protocol import Request
from turning_git.agents.registry import harness_for
from turning_git.record.agents import Usage
from turning_git.system.processes.supervisor import Supervisor

OUTBOX = ".turning/run/outbox/root/01"


class Workplace:
    def __init__(self, worktree, env):
        self.worktree = worktree
        self.env = env
        self.outbox = worktree / OUTBOX
        self.outbox.mkdir(parents=True)
        self.shown = []
        self.supervisor = Supervisor()

    def attempt(self, agent, prompt="", *, after=None, history=(), seconds=120, **more):
        """`after` is the reply whose session is resumed."""
        harness = harness_for(agent.harness)
        return harness.generate(
            Request(
                agent=harness.complete(agent),
                prompt=prompt,
                session=after.session if after else None,
                meter=after.meter if after else Usage(),
                history=lambda: history,
                worktree=self.worktree,
                outbox=self.outbox,
                env=self.env,
                seconds=seconds,
                supervisor=self.supervisor,
                show=self.shown.append,
                **more,
            )
        )


def linked_worktree(directory, env):
    """Outside its repository, at a path that is awkward in a glob, a regex and a TOML string."""
    repository, worktree = directory / "repository", directory / "wörk (tree's), [1]"
    for arguments in (
        ["init", repository],
        ["-C", repository, "commit", "--allow-empty", "--message=Begin"],
        ["-C", repository, "worktree", "add", "-b", "work", worktree],
    ):
        subprocess.run(["git", *arguments], env=env, check=True, capture_output=True)
    (repository / ".git/info/exclude").write_text("/.turning/run/\n")
    return worktree
