"""opencode."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from turning_git.agents.diagnosis import wait_in_headers, wait_until
from turning_git.agents.programs.program import Invocation, Program, option, outbox_in_worktree
from turning_git.agents.programs.transcript import SessionLost, Transcript
from turning_git.agents.protocol import Request
from turning_git.agents.replies import Document, document
from turning_git.agents.usage import tokens
from turning_git.errors import TurningError
from turning_git.record.agents import Agent, Usage
from turning_git.system.files import write_file

# By default it asks about these, and a question that nobody answers ends the turn.
_NEVER_ASK = {
    "external_directory": "deny",
    "doom_loop": "deny",
    "read": {"*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"},
}
_CONFIG = "OPENCODE_CONFIG_CONTENT"
_PLUGIN = Path(__file__).with_name("opencode_plugin.mjs")
_LOGGED_FAILURE = re.compile(r' level=ERROR .* message=failed .*? error="((?:[^"\\]|\\.)*)"')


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
                *(() if _sets_logging(request) else ("--print-logs", "--log-level=ERROR")),
                *option("model", request.agent.model),
                *option("variant", request.agent.effort),
                # A title of our own saves the request that would make one up.
                *(option("session", session) or ["--title=turning"]),
            ],
            env={
                "OPENCODE_PERMISSION": json.dumps(permissions[request.agent.access]),
                _CONFIG: _config(request, scratch),
            },
        )

    def read(self, event: Document, transcript: Transcript) -> None:
        match event:
            case {"type": "step_start", "sessionID": str(session)}:
                transcript.session = f"{session}@{_place(transcript.request)}"
                transcript.text, transcript.retrying = "", None
            case {"type": "text", "part": {"text": str(text)}}:
                transcript.text += text
                transcript.show(text)
            case {"type": "tool_use", "part": {"tool": str(name), "state": {"input": arguments}}}:
                transcript.show_tool(name, arguments)
            case {"type": "step_finish", "part": dict(step)}:
                transcript.answered = step.get("reason") == "stop"
                if str(step.get("id")) not in transcript.responses:
                    transcript.count(str(step.get("id")), _usage(step, None))
            case {"type": "error", "error": {"name": str(name), "data": dict(error)}}:
                # With a `ref`, it only points to the log, which may have been read already.
                if not ("ref" in error and transcript.error):
                    transcript.error = f"{name}: {error.get('message', '')}"
                transcript.status = error.get("statusCode")
                transcript.wait = wait_in_headers(error.get("responseHeaders") or {})
            case _:
                _read_from_plugin(event, transcript)

    def read_stderr(self, line: str, transcript: Transcript) -> None:
        if failure := _LOGGED_FAILURE.search(line):
            transcript.error = failure[1]


def _read_from_plugin(event: Document, transcript: Transcript) -> None:
    is_own = event.get("sessionID") == (transcript.session or "").partition("@")[0]
    match event:
        case {"type": "message.part.updated", "part": {"id": str(response)} as step}:
            model = event.get("model")
            transcript.model = model if is_own else transcript.model
            transcript.count(response, _usage(step, model))
        case {"type": "session.status", "status": {"message": str(error), "next": int(moment)}}:
            transcript.note_retry(error, None, round(wait_until(moment / 1000), 3))
        case {"type": "session.compacted"} if is_own:
            transcript.note_compaction()


def _sets_logging(request: Request) -> bool:
    return any(word.startswith(("--print-logs", "--log-level")) for word in request.agent.args)


def _loads_plugins_at_once(env: Mapping[str, str]) -> bool:
    """Before any plugin it installs a package, which takes minutes to fail with npm out of reach.

    With no plugin, it does that in the background, so a later turn finds the package there.
    """
    config = Path(env.get("XDG_CONFIG_HOME") or Path(env.get("HOME", "/"), ".config"))
    is_installed = (config / "opencode/node_modules/@opencode-ai/plugin").exists()
    return is_installed or env.get("npm_config_offline") == "true"


def _config(request: Request, scratch: Path) -> str:
    """opencode adds these lists to those of its configuration files."""
    theirs = request.env.get(_CONFIG, "")
    config = document(theirs)
    if theirs and not config:
        return theirs  # with comments, perhaps, which we cannot keep
    ours = {}
    if _loads_plugins_at_once(request.env):
        ours["plugin"] = Path(shutil.copy(_PLUGIN, scratch)).as_uri()
    if request.system_prompt:
        role = scratch / "role.md"
        write_file(role, request.system_prompt)
        ours["instructions"] = str(role)
    return json.dumps(config | {key: [*config.get(key, ()), ours[key]] for key in ours})


def _place(request: Request) -> str:
    """Kept in the session's id, because opencode hangs on a session from another directory."""
    return hashlib.sha256(os.fsencode(request.worktree)).hexdigest()[:8]


def _usage(step: object, model: str | None) -> Usage:
    match step:
        case {"tokens": {"cache": dict(cache)} as counts, "cost": float(cost) | int(cost)}:
            sent = tokens({**cache, **counts}, "input", "read", "write")
            # It writes 0 for whatever it does not know.
            written = tokens(counts, "output", "reasoning")
            cached = tokens(cache, "read") if sent else None
            return Usage(sent or None, written or None, cost or None, cached, model)
    return Usage()


HARNESS = Opencode()
