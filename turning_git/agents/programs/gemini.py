"""Gemini CLI."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from turning_git.agents.prices import priced
from turning_git.agents.programs.program import Invocation, Program, option, outbox_in_worktree
from turning_git.agents.programs.transcript import Transcript
from turning_git.agents.protocol import Request, refuse_settings
from turning_git.agents.replies import Document
from turning_git.agents.usage import added, tokens
from turning_git.record.agents import Agent, Usage
from turning_git.system.files import write_file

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
# It takes `@word` for a file to paste in, and searches for any file with that word in its name.
# Nothing turns that off but a backslash, which it then leaves in.
_MENTION = re.compile(r"@(?=[^ \t\r\n])")
_ABOUT_BACKSLASHES = (
    "\n\nIn this prompt a backslash was put before each @ that has no space after it. "
    "Those backslashes are no part of the text or the code.\n"
)
_NO_REPLY = "gemini ended its turn without a reply, as it does when its context window is full"


class Gemini(Program):
    name = "gemini"
    package = "@google/gemini-cli"
    no_such_session = "Error resuming session"
    status_of_exit_code: ClassVar = {s % 256: s for s in (401, 402, 403, 404, 429, 503, 529)}

    def complete(self, agent: Agent) -> Agent:
        refuse_settings(agent, "effort")
        return super().complete(agent)

    def invocation(self, request: Request, scratch: Path) -> Invocation:
        mode, rules = {
            "read": ("default", _ALLOW_OUTBOX.format(outbox=_outbox_pattern(request))),
            "write": ("auto_edit", _ALLOW_SHELL),
            "full": ("yolo", _ALLOW_SHELL),
        }[request.agent.access]
        policy = scratch / "policy.toml"
        write_file(policy, rules)
        escaped, mentions = _MENTION.subn(r"\\@", request.prompt)
        return Invocation(
            [
                *("--output-format=stream-json", "--skip-trust"),
                *(f"--approval-mode={mode}", f"--policy={policy}"),
                *option("model", request.agent.model),
                *option("resume", request.session),
            ],
            stdin=escaped + _ABOUT_BACKSLASHES if mentions else None,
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
            case {"type": "error", "message": str(message)} if message.startswith("Loop detected"):
                transcript.error = message  # only a warning, yet the turn ends here
            case {"type": "result", "status": "success"}:
                # It says so after an error too, and after an overflow of which it says nothing.
                transcript.show(transcript.text)
                transcript.error = transcript.error or ("" if transcript.text else _NO_REPLY)
                transcript.answered = not transcript.error
            case {"type": "result", "error": {"message": str(message)}}:
                transcript.error = message
        if "stats" in event:
            transcript.usage = _usage_by_model(event["stats"], transcript.request.agent)

    def session_path(self, session: str, env: Mapping[str, str]) -> tuple[Path, str]:
        home = env.get("GEMINI_CLI_HOME") or env.get("HOME", "/")
        return Path(home, ".gemini/tmp"), f"*/chats/session-*-{session[:8]}.jsonl"

    def read_session(self, record: Document, transcript: Transcript) -> None:
        match record:
            case {"type": "gemini", "id": str(response), "model": str(model), "tokens": dict(used)}:
                transcript.model = model
                sent, written = tokens(used, "input", "tool"), tokens(used, "output", "thoughts")
                usage = Usage(sent, written, None, tokens(used, "cached"), model)
                transcript.count(response, usage)
            case {"$patch": {"removeIds": [_, *_]}}:
                transcript.note_compaction()


def _outbox_pattern(request: Request) -> str:
    """As a TOML string. The model may give a path from the worktree or from the root."""
    worktree = re.escape(json.dumps(str(request.worktree), ensure_ascii=False)[1:-1])
    outbox = re.escape(outbox_in_worktree(request))
    return json.dumps(rf'\x00"file_path":"({worktree}/|\./)?{outbox}/', ensure_ascii=False)


def _usage_by_model(stats: object, agent: Agent) -> Usage:
    match stats:
        case {"models": dict(models)} if models:
            return added(priced(agent, _usage(used, model)) for model, used in models.items())
    return _usage(stats, None)


def _usage(stats: object, model: str | None) -> Usage:
    match stats:
        # `output_tokens` leaves out thinking, which is billed as output.
        case {"input_tokens": int(sent), "total_tokens": int(total)} if total:
            return Usage(sent, total - sent, None, tokens(stats, "cached"), model)
    return Usage()


HARNESS = Gemini()
