"""Tokens and dollars in words."""

from turning_git.record.agents import Usage
from turning_git.views.text import one_line


def usage_text(tokens: int | None, cached: int | None, usd: float | None, estimated: bool) -> str:
    parts = []
    if tokens is not None:
        parts.append(f"{tokens:,} tokens" + (f" ({cached:,} cached)" if cached else ""))
    if usd is not None:
        parts.append(f"{'an estimated ' * estimated}${usd:,.{2 if usd >= 0.1 else 4}f}")
    return ", ".join(parts)


def attempt_usage(usage: Usage) -> str:
    counts = [count for count in (usage.input_tokens, usage.output_tokens) if count is not None]
    tokens = sum(counts) if counts else None
    used = usage_text(tokens, usage.cached_tokens, usage.cost_usd, usage.estimated)
    return ", ".join(filter(None, [one_line(usage.model or "", 200), used]))
