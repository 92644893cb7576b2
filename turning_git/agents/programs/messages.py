"""Claude Code's stream of messages, which Grok writes too."""

from msgspec.structs import replace

from turning_git.agents.prices import priced
from turning_git.agents.programs.transcript import Transcript
from turning_git.agents.replies import Document
from turning_git.agents.usage import added, tokens
from turning_git.record.agents import Agent, Usage


def read_message(event: Document, transcript: Transcript) -> None:
    match event:
        case {"type": "system", "subtype": "init", "session_id": str(session)}:
            transcript.session = session or None
        case {"type": "assistant", "message": {"content": list(blocks)}}:
            for block in blocks:
                _show(block, transcript)
            _count(event, transcript)
        case {"type": "system", "subtype": "compact_boundary"}:
            transcript.note_compaction()
        # The subtype is no guide: a refused request can end as "success".
        case {"type": "result", "is_error": False}:
            transcript.text, transcript.answered = str(event.get("result") or ""), True
        case {"type": "result", "errors": [_, *_] as errors}:
            transcript.error, transcript.answered = "; ".join(map(str, errors)), False
        case {"type": "result"}:
            transcript.error = str(event.get("result") or event.get("subtype"))
            transcript.answered = False


def usage_by_model(models: object, agent: Agent) -> Usage | None:
    """From a table such as `modelUsage`, since the plainer `usage` leaves out subagents."""
    if not (isinstance(models, dict) and models):
        return None
    return added(_usage_of_model(model, counts, agent) for model, counts in models.items())


def _usage_of_model(model: str, counts: object, agent: Agent) -> Usage:
    given = counts if isinstance(counts, dict) else {}
    cost = given.get("costUSD")
    usage = Usage(
        tokens(given, "inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"),
        tokens(given, "outputTokens"),
        # A cost of 0 stands for a price that the program does not know.
        cost if cost and isinstance(cost, float | int) else None,
        tokens(given, "cacheReadInputTokens"),
        model,
    )
    if given.get("costBasis") != "unknown":
        return priced(agent, usage)
    # Claude has charged for a model that it does not know as if it were one of its own.
    listed = priced(agent, replace(usage, cost_usd=None))
    return listed if listed.estimated else replace(usage, estimated=True)


def _count(event: Document, transcript: Transcript) -> None:
    match event:
        case {"is_api_error_message": True} | {"message": {"model": "<synthetic>"}}:
            pass  # the program's own words
        case {"message": {"id": str(response), "model": str(model), "usage": used}}:
            if not event.get("parent_tool_use_id"):
                transcript.model = model
            cached = "cache_read_input_tokens"
            sent = tokens(used, "input_tokens", cached, "cache_creation_input_tokens")
            written = tokens(used, "output_tokens")
            transcript.count(response, Usage(sent, written, None, tokens(used, cached), model))


def _show(block: object, transcript: Transcript) -> None:
    match block:
        case {"type": "text", "text": str(text)}:
            transcript.show(text)
        case {"type": "tool_use", "name": str(name), "input": arguments}:
            transcript.show_tool(name, arguments)
