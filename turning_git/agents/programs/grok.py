"""Grok Build, xAI's program."""

from pathlib import Path

from turning_git.agents.programs.messages import read_message, usage_by_model
from turning_git.agents.programs.program import Invocation, Program, option, outbox_in_worktree
from turning_git.agents.programs.transcript import Transcript
from turning_git.agents.protocol import Request


class Grok(Program):
    name = "grok"
    package = "@xai-official/grok"
    no_such_session = "not found locally"

    def invocation(self, request: Request, scratch: Path) -> Invocation:
        prompt = scratch / "prompt.md"  # it does not read stdin
        prompt.write_text(request.prompt, encoding="utf-8")
        permissions = {
            "read": [
                "--permission-mode=dontAsk",
                f"--allow=Edit({outbox_in_worktree(request)}/**)",
            ],
            "write": ["--permission-mode=dontAsk", "--allow=Edit(./**)", "--allow=Bash"],
            "full": ["--always-approve"],
        }
        return Invocation(
            [
                *("--no-auto-update", "--output-format=streaming-messages-json"),
                *("--verbatim", f"--prompt-file={prompt}"),
                *permissions[request.agent.access],
                *option("model", request.agent.model),
                *option("resume", request.session),
            ]
        )

    def read(self, event: object, transcript: Transcript) -> None:
        read_message(event, transcript)
        transcript.usage = usage_by_model(event) or transcript.usage


HARNESS = Grok()
