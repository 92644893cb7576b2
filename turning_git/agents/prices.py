"""Dollars from tokens, at the agent's own `price` or else at its model's list price."""

from functools import lru_cache

from msgspec.structs import replace

from turning_git.record.agents import Agent, Price, Usage

_MILLION = 1_000_000
_SAMPLE = 1000


def priced(agent: Agent, usage: Usage) -> Usage:
    """A cost that the harness reported stands, unless the user has set a price."""
    is_known = usage.cost_usd is not None and not agent.price
    if is_known or not (usage.input_tokens or usage.output_tokens):
        return usage
    price = price_of(agent, usage.model or agent.model)
    if price is None:
        return usage
    sent = usage.input_tokens or 0
    cached = min(usage.cached_tokens or 0, sent)
    cost = (
        (sent - cached) * price.input
        + cached * (price.input if price.cached is None else price.cached)
        + (usage.output_tokens or 0) * price.output
    )
    return replace(usage, cost_usd=round(cost / _MILLION, 10), estimated=True)


def price_of(agent: Agent, model: str | None) -> Price | None:
    # What a vendor charges for a model says nothing of a copy that Ollama serves.
    if agent.price or not model or agent.harness == "ollama":
        return agent.price
    return _list_price(model, agent.base_url)


@lru_cache
def _list_price(model: str, server: str | None) -> Price | None:
    """From the list that genai-prices ships with. It is never asked to fetch a newer one."""
    import genai_prices  # it takes longer to import than all the rest

    provider, name = model.split("/", 1) if "/" in model else (None, model)

    def rate(**tokens: int) -> float:
        # A small sample, since the dearer rates for long prompts go by a single request's size,
        # and what we price is the sum of many.
        sample = genai_prices.Usage(**tokens)
        found = (
            genai_prices.calc_price(sample, model, provider_api_url=server)
            if server
            else genai_prices.calc_price(sample, name, provider_id=provider)
        )
        return float(found.total_price * _MILLION / _SAMPLE)

    try:
        return Price(
            rate(input_tokens=_SAMPLE),
            rate(output_tokens=_SAMPLE),
            rate(input_tokens=_SAMPLE, cache_read_tokens=_SAMPLE),
        )
    except (LookupError, ValueError):
        return None
