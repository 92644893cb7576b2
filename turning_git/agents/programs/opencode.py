"""opencode."""

import hashlib
import json
import os
from pathlib import Path

from turning_git.agents.diagnosis import wait_in_headers
from turning_git.agents.programs.program import Invocation, Program, option, outbox_in_worktree
from turning_git.agents.programs.transcript import SessionLost, Transcript
from turning_git.agents.protocol import Request
from turning_git.agents.replies import Document
from turning_git.agents.usage import added, tokens
from turning_git.errors import TurningError
from turning_git.record.agents import Agent, Usage

# By default it asks about these, and a question that nobody answers ends the turn.
_NEVER_ASK = {
    "external_directory": "deny",
    "doom_loop": "deny",
    "read": {"*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"},
}


class Opencode(Program):
    name = "opencode"
    package = "opencode-ai"
    no_such_session = "Session not found"

    def complete(self, agent: Agent) -> Agent:
        if agent.model and "/" not in agent.model:
            raise TurningError(
                f"{agent.title} names no provider",
                hint="write opencode/PROVIDER/MODEL; `opencode models` lists them",
            )
        return super().complete(agent)

    def invocation(self, request: Request, scratch: Path) -> Invocation:
        session, _, place = (request.session or "").partition("@")
        if session and place != _place(request):
            raise SessionLost("opencode cannot resume a session in another directory")
        only_outbox = {"*": "deny", f"{outbox_in_worktree(request)}/*": "allow"}
        permissions = {
            "read": _NEVER_ASK | {"bash": "deny", "edit": only_outbox},
            "write": _NEVER_ASK,
            "full": {"*": "allow"},
        }
        return Invocation(
            [
                *("run", "--format=json", f"--dir={request.worktree}"),
                *option("model", request.agent.model),
                # A title of our own saves the request that would make one up.
                *(option("session", session) or ["--title=turning"]),
            ],
            env={"OPENCODE_PERMISSION": json.dumps(permissions[request.agent.access])},
        )

    def read(self, event: Document, transcript: Transcript) -> None:
        match event:
            case {"type": "step_start", "sessionID": str(session)}:
                transcript.session = f"{session}@{_place(transcript.request)}"
                transcript.text = ""
            case {"type": "text", "part": {"text": str(text)}}:
                transcript.text += text
                transcript.show(text)
            case {"type": "tool_use", "part": {"tool": str(name), "state": {"input": arguments}}}:
                transcript.show_tool(name, arguments)
            case {"type": "step_finish", "part": dict(step)}:
                transcript.answered = step.get("reason") == "stop"
                transcript.usage = added([transcript.usage, _usage(step)])
            case {"type": "error", "error": {"name": str(name), "data": dict(error)}}:
                transcript.error = f"{name}: {error.get('message', '')}"
                transcript.status = error.get("statusCode")
                transcript.wait = wait_in_headers(error.get("responseHeaders") or {})


def _place(request: Request) -> str:
    """Kept in the session's id, because opencode hangs on a session from another directory."""
    return hashlib.sha256(os.fsencode(request.worktree)).hexdigest()[:8]


def _usage(step: object) -> Usage:
    match step:
        case {"tokens": {"cache": dict(cache)} as counts, "cost": float(cost) | int(cost)}:
            sent = tokens({**cache, **counts}, "input", "read", "write")
            # It writes 0 for whatever it does not know.
            return Usage(sent or None, tokens(counts, "output", "reasoning") or None, cost or None)
    return Usage()


HARNESS = Opencode()
