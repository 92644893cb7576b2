"""Claude Code."""

import os
from collections.abc import Mapping
from pathlib import Path

from turning_git.agents.diagnosis import wait_until
from turning_git.agents.programs.messages import read_message, usage_by_model
from turning_git.agents.programs.program import (
    Invocation,
    Program,
    option,
    outbox_in_worktree,
    system_prompt_option,
)
from turning_git.agents.programs.transcript import Transcript
from turning_git.agents.protocol import Request
from turning_git.agents.replies import Document
from turning_git.errors import TurningError, nearest
from turning_git.record.agents import Agent, Trouble
from turning_git.system.environment.inherited import is_sandboxed

_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_KINDS: dict[str, Trouble] = {
    "authentication_failed": "login",
    "oauth_org_not_allowed": "login",
    "billing_error": "login",
    "model_not_found": "unknown_model",
}
_LEAST_BUDGET = 0.000001  # it refuses 0


class Claude(Program):
    name = "claude"
    package = "@anthropic-ai/claude-code"
    no_such_session = "No conversation found"

    def complete(self, agent: Agent) -> Agent:
        # It would go on at its default effort, with only a line on stderr.
        if agent.effort and agent.effort not in _EFFORTS:
            raise TurningError(
                f"Claude Code has no effort {agent.effort!r}",
                hint=f"{nearest(agent.effort, _EFFORTS)}choose from {', '.join(_EFFORTS)}",
            )
        return super().complete(agent)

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
                *option("effort", request.agent.effort),
                *option("max-budget-usd", _budget(request)),
                *system_prompt_option(request, "append-system-prompt"),
                *option("resume", request.session),
            ]
        )

    def read(self, event: Document, transcript: Transcript) -> None:
        read_message(event, transcript)
        match event:
            case {"subtype": "api_retry", "retry_delay_ms": int(delay) | float(delay)}:
                status = event.get("error_status")
                error = f"{event.get('error')} (HTTP {status})" if status else "no answer came"
                transcript.note_retry(error, status, delay / 1000)
            case {"type": "assistant", "parent_tool_use_id": None, "error": str(error)}:
                transcript.kind, transcript.text = _KINDS.get(error, transcript.kind), ""
            case {"type": "assistant", "parent_tool_use_id": None, "message": dict(message)}:
                transcript.kind, transcript.text = None, _text(message)
            case {"rate_limit_info": {"status": "rejected", "errorCode": "credits_required"}}:
                transcript.kind = "login"
            case {"rate_limit_info": {"status": "rejected", "resetsAt": int(timestamp)}}:
                transcript.wait = wait_until(timestamp)
            case {"type": "result"}:
                _read_result(event, transcript)


def _budget(request: Request) -> str | None:
    # It counts at its own prices, which the user's `price` says are wrong.
    if request.usd_left is None or request.agent.price:
        return None
    return f"{max(request.usd_left, _LEAST_BUDGET):.6f}"


def _text(message: Document) -> str:
    match message:
        case {"content": [*_, {"type": "text", "text": str(text)}]}:
            return text
    return ""


def _read_result(result: Document, transcript: Transcript) -> None:
    agent = transcript.request.agent
    transcript.status = result.get("api_error_status")
    transcript.totals = usage_by_model(result.get("modelUsage"), agent)
    transcript.usage = usage_by_model(result.get("model_usage_since_last_result"), agent)
    if result.get("api_error_code") == "credits_required":
        transcript.error = f"usage credits are required ({transcript.error})"
    if result.get("subtype") == "error_max_budget_usd":
        transcript.kind = "budget"
        transcript.answered = result.get("stop_reason") == "end_turn" and bool(transcript.text)


HARNESS = Claude()
