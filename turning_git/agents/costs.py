"""Which harnesses say what an attempt cost."""

from turning_git.record.agents import Agent

_ALWAYS_PRICED = ("claude", "xai", "human")
_PRICED_IF_KNOWN = ("opencode", "grok", "openai", "acp")


def cost_caveat(agent: Agent) -> str | None:
    """Why a cap in dollars may not hold this agent."""
    if agent.harness in _ALWAYS_PRICED:
        return None
    if agent.harness in _PRICED_IF_KNOWN:
        return f"{agent.title} reports a cost only for some models and servers"
    return f"{agent.title} reports no cost"
