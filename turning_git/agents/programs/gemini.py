"""Gemini CLI."""

import json
import re
from pathlib import Path
from typing import ClassVar

from turning_git.agents.programs.program import Invocation, Program, option, outbox_in_worktree
from turning_git.agents.programs.transcript import Transcript
from turning_git.agents.protocol import Request
from turning_git.agents.replies import Document
from turning_git.record.agents import Usage

_ALLOW_SHELL = """
[[rule]]
toolName = ["run_shell_command", "activate_skill"]
decision = "allow"
priority = 100
allowRedirection = true
allowCommandSubstitution = true
"""
# Patterns are matched against the tool's arguments as JSON, with a NUL before each key.
_ALLOW_OUTBOX = r"""
[[rule]]
toolName = ["write_file", "replace"]
decision = "allow"
priority = 100
argsPattern = {outbox}

[[rule]]
toolName = ["write_file", "replace"]
decision = "deny"
priority = 200
argsPattern = '\x00"file_path":"[^"]*\.\./'
"""


class Gemini(Program):
    name = "gemini"
    package = "@google/gemini-cli"
    no_such_session = "Error resuming session"
    status_of_exit_code: ClassVar = {status % 256: status for status in (401, 402, 403, 429)}

    def invocation(self, request: Request, scratch: Path) -> Invocation:
        mode, rules = {
            "read": ("default", _ALLOW_OUTBOX.format(outbox=_outbox_pattern(request))),
            "write": ("auto_edit", _ALLOW_SHELL),
            "full": ("yolo", _ALLOW_SHELL),
        }[request.agent.access]
        policy = scratch / "policy.toml"
        policy.write_text(rules, encoding="utf-8")
        return Invocation(
            [
                *("--output-format=stream-json", "--skip-trust"),
                *(f"--approval-mode={mode}", f"--policy={policy}"),
                *option("model", request.agent.model),
                *option("resume", request.session),
            ],
        )

    def read(self, event: Document, transcript: Transcript) -> None:
        match event:
            case {"type": "init", "session_id": str(session)}:
                transcript.session = session
            case {"type": "message", "role": "assistant", "content": str(piece)}:
                transcript.text += piece
            case {"type": "tool_use", "tool_name": str(name), "parameters": arguments}:
                transcript.show(transcript.text)
                transcript.text = ""
                transcript.show_tool(name, arguments)
            case {"type": "error", "severity": "error", "message": str(message)}:
                transcript.error = message
            case {"type": "result", "status": "success"}:
                transcript.show(transcript.text)
                transcript.answered = True
            case {"type": "result", "error": {"message": str(message)}}:
                transcript.error = message
        if "stats" in event:
            transcript.usage = _usage(event["stats"])


def _outbox_pattern(request: Request) -> str:
    """As a TOML string. The model may give a path from the worktree or from the root."""
    worktree = re.escape(json.dumps(str(request.worktree), ensure_ascii=False)[1:-1])
    outbox = re.escape(outbox_in_worktree(request))
    return json.dumps(rf'\x00"file_path":"({worktree}/|\./)?{outbox}/', ensure_ascii=False)


def _usage(stats: object) -> Usage:
    match stats:
        # `output_tokens` leaves out thinking, which is billed as output.
        case {"input_tokens": int(sent), "total_tokens": int(total)} if total:
            return Usage(sent, total - sent)
    return Usage()


HARNESS = Gemini()
