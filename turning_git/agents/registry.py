"""Which module drives which harness, and what a user should know of each before a run."""

from collections.abc import Mapping
from importlib import import_module

from turning_git.agents.plugin import plugin_harness
from turning_git.agents.prices import price_of
from turning_git.agents.protocol import Harness
from turning_git.errors import TurningError, nearest
from turning_git.record.agents import Agent

# Each module has a HARNESS, and is imported only when a run uses it.
HARNESSES = {
    "claude": "turning_git.agents.programs.claude",
    "codex": "turning_git.agents.programs.codex",
    "gemini": "turning_git.agents.programs.gemini",
    "opencode": "turning_git.agents.programs.opencode",
    "grok": "turning_git.agents.programs.grok",
    "acp": "turning_git.agents.acp.harness",
    "ollama": "turning_git.agents.services.ollama",
    "xai": "turning_git.agents.services.xai",
    "gemini-api": "turning_git.agents.services.gemini",
    "openai": "turning_git.agents.services.openai",
    "anthropic": "turning_git.agents.services.anthropic",
    "command": "turning_git.agents.command",
    "human": "turning_git.agents.human",
}
_ALWAYS_PRICED = ("claude", "xai", "human")
_GOOGLE_PAYMENT = ("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT")


def harness_for(name: str) -> Harness:
    if name in HARNESSES:
        harness: Harness = import_module(HARNESSES[name]).HARNESS
        return harness
    if plugin := plugin_harness(name):
        return plugin
    raise TurningError(
        f"there is no harness named {name!r}",
        hint=f"{nearest(name, HARNESSES)}install the plugin that provides it; "
        f"this version has {', '.join(HARNESSES)}",
    )


def cost_caveat(agent: Agent) -> str | None:
    """Why a cap in dollars may not hold this agent."""
    if agent.harness == "command":
        return f"{agent.title} reports no cost"
    if agent.harness in _ALWAYS_PRICED or price_of(agent, agent.model):
        return None
    return f"{agent.title} may have no known price, unless you give it a `price:` in the settings"


def account_caveat(agent: Agent, env: Mapping[str, str]) -> str | None:
    """Why the user's account may not run this agent."""
    if agent.harness != "gemini" or any(map(env.get, _GOOGLE_PAYMENT)):
        return None
    return (
        "Gemini CLI has not served free, Google AI Pro or Ultra accounts since June 2026; "
        "it needs a paid API key, Vertex AI or a Code Assist licence"
    )
