"""The agent `patch/NAME` applies patches/NAME.patch, for a team to review or build on."""

from collections.abc import Mapping
from pathlib import Path

from turning_git import Agent, Failure, Reply, Request, TurningError


class Patch:
    def complete(self, agent: Agent) -> Agent:
        if not agent.model:
            raise TurningError("`patch` needs a name", hint="write patch/NAME")
        return agent

    def check(self, agent: Agent, directory: Path, env: Mapping[str, str]) -> None:
        if not (directory / _file(agent)).is_file():
            raise TurningError(f"there is no {_file(agent)}", hint="commit it first")

    def generate(self, request: Request) -> Reply:
        file = _file(request.agent)
        request.show(f"applying {file}")
        done = request.supervisor.run(
            ["git", "apply", file], cwd=request.worktree, env=request.env, seconds=request.seconds
        )
        if done.exit_code:
            return Reply(log=done.stderr, failure=Failure("crash", f"{file} does not apply"))
        return Reply(f"Applied {file}.")


def _file(agent: Agent) -> str:
    return f"patches/{agent.model}.patch"


HARNESS = Patch()
