"""Refusing settings that a harness would otherwise ignore."""

from turning_git.errors import TurningError
from turning_git.record.agents import Agent


def refuse_settings(agent: Agent, *names: str) -> None:
    for name in names:
        if getattr(agent, name):
            raise TurningError(
                f"the {agent.harness} harness has no use for `{name}`",
                hint="take it out of the agent's name or settings",
            )
