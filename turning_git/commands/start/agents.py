"""Who plays each part."""

import os
from collections.abc import Iterable
from pathlib import Path

from turning_git.agents.registry import harness_for
from turning_git.agents.resolution import resolve
from turning_git.record.agents import Agent
from turning_git.system.settings import Settings
from turning_git.system.templates import role_texts


class AgentChooser:
    """Turns names into agents, under one set of settings."""

    def __init__(self, settings: Settings, checkout: Path, default: str | None) -> None:
        self._settings = settings
        self._default = default or settings.default
        own = {name: agent.role for name, agent in settings.agents.items() if agent.role}
        self._roles = role_texts(checkout) | own
        self._known: dict[tuple[str, str | None], Agent] = {}
        if self._default:
            self.agent(self._default)  # a misspelt name is an error even where nothing needs it

    def agent(self, model: str, label: str | None = None) -> Agent:
        if (model, label) not in self._known:
            self._known[model, label] = resolve(
                model,
                label,
                configured=self._settings.agents,
                default=self._default,
                roles=self._roles,
                path=os.environ.get("PATH", os.defpath),
            )
        return self._known[model, label]

    def default_program(self) -> str:
        """The agent program that plays a role when the settings name none."""
        path = os.environ.get("PATH", os.defpath)
        return resolve(
            "reviewer", None, configured={}, default=None, roles=["reviewer"], path=path
        ).harness

    def roles_of(self, agents: dict[str, Agent]) -> dict[str, str]:
        return {agent.role: self._roles[agent.role] for agent in agents.values() if agent.role}


def require_runnable(agents: Iterable[Agent], directory: Path, env: dict[str, str]) -> None:
    for agent in set(agents):
        harness_for(agent.harness).check(agent, directory, env)
