"""Claude Code's stream of messages, which Grok writes too."""

from turning_git.agents.programs.transcript import Transcript
from turning_git.agents.replies import Document
from turning_git.agents.usage import added, tokens
from turning_git.record.agents import Usage


def read_message(event: Document, transcript: Transcript) -> None:
    match event:
        case {"type": "system", "subtype": "init", "session_id": str(session)}:
            transcript.session = session or None
        case {"type": "assistant", "message": {"content": list(blocks)}}:
            for block in blocks:
                _show(block, transcript)
        # The subtype is no guide: a refused request can end as "success".
        case {"type": "result", "is_error": False}:
            transcript.text, transcript.answered = str(event.get("result") or ""), True
        case {"type": "result", "errors": [_, *_] as errors}:
            transcript.error, transcript.answered = "; ".join(map(str, errors)), False
        case {"type": "result"}:
            transcript.error = str(event.get("result") or event.get("subtype"))
            transcript.answered = False


def usage_by_model(result: object) -> Usage | None:
    """From `modelUsage`, since the plainer `usage` leaves out what subagents spent."""
    match result:
        case {"modelUsage": dict(models), "total_cost_usd": float(cost) | int(cost)} if models:
            inputs = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
            counts = [Usage(tokens(m, *inputs), tokens(m, "outputTokens")) for m in models.values()]
            # A cost of 0 stands for a price that the program does not know.
            return added([*counts, Usage(cost_usd=cost or None)])
    return None


def _show(block: object, transcript: Transcript) -> None:
    match block:
        case {"type": "text", "text": str(text)}:
            transcript.show(text)
        case {"type": "tool_use", "name": str(name), "input": arguments}:
            transcript.show_tool(name, arguments)
