"""The harness itself. The SDK is optional and slow to import, so only `generate` loads it."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from turning_git.agents.launch import require_program
from turning_git.agents.protocol import Reply, Request, refuse_settings
from turning_git.agents.replies import settled
from turning_git.errors import TurningError
from turning_git.record.agents import Agent
from turning_git.system.plugins import require_extra


class Acp:
    def complete(self, agent: Agent) -> Agent:
        if not agent.command:
            raise TurningError(
                "an ACP agent needs a command",
                hint="name one under `agents:` in .turning/config.yaml, "
                "as in `coder: {acp: [opencode, acp]}`",
            )
        refuse_settings(agent, "base_url", "effort", "params")
        return replace(agent, memory="own", has_tools=True)

    def check(self, agent: Agent, directory: Path, env: Mapping[str, str]) -> None:
        require_extra("acp", "acp", needed_by="an ACP agent")
        hint = "install it, or correct `acp` in the agent's settings"
        require_program(agent, agent.command[0], directory, env, hint=hint)

    def generate(self, request: Request) -> Reply:
        require_extra("acp", "acp", needed_by="an ACP agent")
        from turning_git.agents.acp.conversation import converse

        return settled(converse(request))


HARNESS = Acp()
