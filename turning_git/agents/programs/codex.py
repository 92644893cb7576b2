"""Codex, OpenAI's program."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from turning_git.agents.programs.program import (
    Invocation,
    Program,
    confines_itself,
    option,
    outbox_in_worktree,
)
from turning_git.agents.programs.transcript import SessionLost, Transcript
from turning_git.agents.protocol import Request
from turning_git.agents.replies import Document
from turning_git.agents.usage import tokens
from turning_git.record.agents import Usage

_INSTRUCTIONS = "developer_instructions"


class Codex(Program):
    name = "codex"
    package = "@openai/codex"
    no_such_session = "no rollout found"
    sandbox_probe = ("sandbox", "--", "true")

    def invocation(self, request: Request, scratch: Path) -> Invocation:
        outbox = json.dumps(outbox_in_worktree(request), ensure_ascii=False)  # a TOML string, too
        only_outbox = f'{{":root"="read", ":workspace_roots"={{{outbox}="write"}}}}'
        permissions = {
            # A profile, because `--sandbox read-only` admits no exception.
            "read": [
                '--config=default_permissions="outbox"',
                f"--config=permissions.outbox.filesystem={only_outbox}",
            ],
            "write": ["--sandbox=workspace-write"],
            "full": ["--sandbox=danger-full-access"],
        }
        access = request.agent.access if confines_itself(request.agent, request.env) else "full"
        return Invocation(
            [
                *("exec", "--json", '--config=approval_policy="never"'),
                *permissions[access],
                *option("model", request.agent.model),
                *_setting("model_reasoning_effort", request.agent.effort),
                *_setting(_INSTRUCTIONS, _instructions(request)),
            ],
            operands=["resume", request.session, "-"] if request.session else ["-"],
        )

    def read(self, event: Document, transcript: Transcript) -> None:
        match event:
            case {"type": "thread.started", "thread_id": str(thread)}:
                if transcript.request.session not in (None, thread):
                    raise SessionLost("codex began a new thread instead of resuming")
                transcript.session = thread
            case {"type": "item.started", "item": {"command": str(command)}}:
                transcript.show(f"shell {command}")
            case {"type": "item.completed", "item": item}:
                _read_item(item, transcript)
            case {"type": "turn.completed"}:
                transcript.answered = True
                if used := event.get("usage"):
                    transcript.totals = _usage(used)
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                transcript.error = message
            case {"type": "error", "message": str(message)}:
                transcript.show(message)  # a retry; only `turn.failed` is final

    def session_path(self, session: str, env: Mapping[str, str]) -> tuple[Path, str]:
        return _home(env) / "sessions", f"*/*/*/rollout-*-{session}.jsonl"

    def read_session(self, record: Document, transcript: Transcript) -> None:
        match record:
            case {"type": "token_usage_record", "payload": {"model": str(model)} as response}:
                transcript.model = model
                transcript.count(str(record.get("ordinal")), _usage(response.get("usage"), model))
            case {"type": "compacted"}:
                transcript.note_compaction()


def _home(env: Mapping[str, str]) -> Path:
    return Path(env.get("CODEX_HOME") or Path(env.get("HOME", "/"), ".codex"))


def _setting(name: str, value: str | None) -> list[str]:
    return option("config", value and f"{name}={json.dumps(value, ensure_ascii=False)}")


def _instructions(request: Request) -> str | None:
    """None if the user's configuration has its own, since ours would replace them."""
    folders = (_home(request.env), request.worktree / ".codex")
    for path in (path for folder in folders for path in folder.glob("*config.toml")):
        with suppress(OSError):
            if path.is_file() and _INSTRUCTIONS.encode() in path.read_bytes():
                return None
    return request.system_prompt


def _usage(counts: object, model: str | None = None) -> Usage:
    sent, written = tokens(counts, "input_tokens"), tokens(counts, "output_tokens")
    return Usage(sent, written, None, tokens(counts, "cached_input_tokens"), model)


def _read_item(item: object, transcript: Transcript) -> None:
    match item:
        case {"type": "agent_message", "text": str(text)}:
            transcript.text = text
            transcript.show(text)
        case {"type": "file_change", "changes": list(changes)}:
            for change in changes:
                transcript.show_tool("edit", change)
        case {"type": "mcp_tool_call", "tool": str(tool), "arguments": arguments}:
            transcript.show_tool(tool, arguments)


HARNESS = Codex()
