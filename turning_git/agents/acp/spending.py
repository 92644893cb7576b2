"""What a turn used, from agents that count by the turn and agents that count by the session."""

from acp import schema
from msgspec.structs import replace

from turning_git.agents.usage import since, tokens
from turning_git.record.agents import Usage

# The protocol defines tokens as the session's totals, yet these agents give the turn's own.
_COUNTING_BY_TURN = ("claude", "codex", "gemini", "opencode")


def spending(
    name: str, answer: schema.PromptResponse | None, cost: float | None, meter: Usage
) -> tuple[Usage, Usage]:
    """The turn's usage, and the session's totals to keep for the next. Cost is always a total."""
    sent, written = _tokens(answer)
    totals = replace(meter, cost_usd=meter.cost_usd if cost is None else cost)
    usage = Usage(sent, written, since(meter, Usage(cost_usd=cost)).cost_usd)
    by_turn = any(known in name.lower() for known in _COUNTING_BY_TURN)
    if by_turn or not (answer and answer.usage) or sent is None or written is None:
        return usage, totals
    # A turn adds to both totals. If either has not grown, the count began again at zero.
    sent_before, written_before = meter.input_tokens or 0, meter.output_tokens or 0
    if sent > sent_before and written > written_before:
        usage = replace(
            usage, input_tokens=sent - sent_before, output_tokens=written - written_before
        )
    return usage, replace(totals, input_tokens=sent, output_tokens=written)


def _tokens(answer: schema.PromptResponse | None) -> tuple[int | None, int | None]:
    match answer:
        case schema.PromptResponse(usage=schema.Usage() as used) if used.total_tokens:
            # Agents differ on whether input includes the cache, and output the reasoning.
            written = used.output_tokens + (used.thought_tokens or 0)
            sent = max(used.input_tokens, used.total_tokens - written)
            return sent, max(used.output_tokens, used.total_tokens - sent)
        case schema.PromptResponse(field_meta={"quota": {"token_count": counts}}):  # Gemini's
            return tokens(counts, "input_tokens") or None, tokens(counts, "output_tokens") or None
        case schema.PromptResponse(field_meta={"usage": counts}):  # Grok's
            return tokens(counts, "inputTokens") or None, tokens(counts, "outputTokens") or None
    return None, None
