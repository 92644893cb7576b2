"""Any program as an agent: the prompt on stdin, the result on stdout."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from turning_git.agents.chatter import Chatter
from turning_git.agents.launch import launch, require_program
from turning_git.agents.protocol import Reply, Request, refuse_settings
from turning_git.agents.replies import our_session, settled, show
from turning_git.errors import TurningError
from turning_git.record.agents import Agent, Failure

_SESSION_LOST = 66  # EX_NOINPUT in sysexits.h


class Command:
    def complete(self, agent: Agent) -> Agent:
        if not agent.command:
            raise TurningError(
                "a command agent needs a command",
                hint="name one under `agents:` in .turning/config.yaml, "
                "as in `fixer: {command: [python3, tools/fixer.py]}`",
            )
        refuse_settings(agent, "base_url", "effort", "price", "params")
        return agent

    def check(self, agent: Agent, directory: Path, env: Mapping[str, str]) -> None:
        hint = "correct `command` in the agent's settings; paths start at the repository's root"
        require_program(agent, agent.command[0], directory, env, hint=hint)

    def generate(self, request: Request) -> Reply:
        agent, session = request.agent, our_session(request)
        chatter = Chatter(partial(show, request))
        finished, failure = launch(
            request,
            [*agent.command, *agent.args],
            {"TURNING_SESSION": session, "TURNING_RESUME": "1" if request.session else "0"},
            on_stderr=chatter.hear,
        )
        chatter.catch_up()
        if request.session and finished.exit_code == _SESSION_LOST and not finished.timed_out:
            failure = Failure("session_lost", f"{agent.command[0]} no longer has the session")
        kept = session if agent.memory == "own" else None
        return settled(Reply(finished.stdout, kept, log=finished.stderr, failure=failure))


HARNESS = Command()
