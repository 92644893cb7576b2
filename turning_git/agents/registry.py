"""Which module drives which harness, and which harnesses say what an attempt cost."""

from importlib import import_module

from turning_git.agents.plugin import plugin_harness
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
    "command": "turning_git.agents.command",
    "human": "turning_git.agents.human",
}
_ALWAYS_PRICED = ("claude", "xai", "human")
_PRICED_IF_KNOWN = ("opencode", "grok", "openai", "acp")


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
    if agent.harness in _ALWAYS_PRICED:
        return None
    if agent.harness in _PRICED_IF_KNOWN:
        return f"{agent.title} reports a cost only for some models and servers"
    return f"{agent.title} reports no cost"
