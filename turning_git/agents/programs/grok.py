"""Grok Build, xAI's program."""

from pathlib import Path

from msgspec.structs import replace

from turning_git.agents.programs.messages import read_message, usage_by_model
from turning_git.agents.programs.program import (
    Invocation,
    Program,
    confines_itself,
    option,
    system_prompt_option,
)
from turning_git.agents.programs.transcript import Transcript
from turning_git.agents.protocol import Request
from turning_git.agents.replies import Document
from turning_git.system.files import write_file

# A denial admits no exception, so the outbox is spared as a path that starts with a dot.
_DENY_CHANGES = ("--deny=Bash", "--deny=Edit([!.]*)", "--deny=Edit([!.]*/**)")


class Grok(Program):
    name = "grok"
    package = "@xai-official/grok"
    no_such_session = "not found locally|cannot resume this session under sandbox profile"
    sandbox_probe = ("--sandbox=workspace", "version")

    def invocation(self, request: Request, scratch: Path) -> Invocation:
        prompt = scratch / "prompt.md"  # it does not read stdin
        write_file(prompt, request.prompt)
        profile = "workspace" if confines_itself(request.agent, request.env) else "off"
        return Invocation(
            [
                *("--no-auto-update", "--output-format=streaming-messages-json"),
                # In any other mode, the first tool that needs approval cancels the whole turn.
                "--always-approve",
                *("--verbatim", f"--prompt-file={prompt}"),
                f"--sandbox={profile}",
                *(_DENY_CHANGES if request.agent.access == "read" else ()),
                *option("model", request.agent.model),
                *option("reasoning-effort", request.agent.effort),
                *system_prompt_option(request, "rules", "append-system-prompt"),
                *option("resume", request.session),
            ]
        )

    def read(self, event: Document, transcript: Transcript) -> None:
        read_message(event, transcript)
        if usage := usage_by_model(event.get("modelUsage"), transcript.request.agent):
            # It may state the whole cost without each model's share.
            cost = event.get("total_cost_usd")
            is_stated = cost and isinstance(cost, float | int)
            transcript.usage = (
                replace(usage, cost_usd=cost, estimated=False) if is_stated else usage
            )


HARNESS = Grok()
