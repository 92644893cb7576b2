"""Claude Code."""

import os
from collections.abc import Mapping
from pathlib import Path

from turning_git.agents.diagnosis import wait_until
from turning_git.agents.programs.messages import read_message, usage_by_model
from turning_git.agents.programs.program import Invocation, Program, option, outbox_in_worktree
from turning_git.agents.programs.transcript import Transcript
from turning_git.agents.protocol import Request
from turning_git.agents.replies import Document
from turning_git.errors import TurningError
from turning_git.record.agents import Agent
from turning_git.system.environment.inherited import is_sandboxed


class Claude(Program):
    name = "claude"
    package = "@anthropic-ai/claude-code"
    no_such_session = "No conversation found"

    def check(self, agent: Agent, directory: Path, env: Mapping[str, str]) -> None:
        super().check(agent, directory, env)
        sandboxed = agent.wrap or env.get("IS_SANDBOX") or is_sandboxed(env)
        if agent.access == "full" and os.geteuid() == 0 and not sandboxed:
            raise TurningError(
                "Claude Code refuses `access: full` to root",
                hint="run as an ordinary user, or use `access: write`",
            )

    def invocation(self, request: Request, scratch: Path) -> Invocation:
        permissions = {
            "read": [
                "--permission-mode=dontAsk",
                f"--allowedTools=Edit(/{outbox_in_worktree(request)}/**)",
            ],
            "write": ["--permission-mode=acceptEdits", "--allowedTools=Bash"],
            "full": ["--permission-mode=bypassPermissions"],
        }
        return Invocation(
            [
                *("--print", "--output-format=stream-json", "--verbose"),
                *permissions[request.agent.access],
                *option("model", request.agent.model),
                *option("resume", request.session),
            ]
        )

    def read(self, event: Document, transcript: Transcript) -> None:
        read_message(event, transcript)
        match event:
            case {"type": "system", "subtype": "api_retry", "error": error}:
                transcript.show(f"retrying: {error}")
            case {"rate_limit_info": {"status": "rejected", "resetsAt": int(timestamp)}}:
                transcript.wait = wait_until(timestamp)
            case {"type": "result"}:
                transcript.status = event.get("api_error_status")
                transcript.totals = usage_by_model(event)


HARNESS = Claude()
