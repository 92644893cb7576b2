"""A person, who takes turns through `turning next` and `turning submit`."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from turning_git.agents.protocol import Reply, Request, refuse_settings
from turning_git.record.agents import Agent


class Human:
    def complete(self, agent: Agent) -> Agent:
        refuse_settings(agent, "model", "params")
        return replace(agent, memory="none")

    def check(self, agent: Agent, directory: Path, env: Mapping[str, str]) -> None:
        """A person needs nothing installed."""

    def generate(self, request: Request) -> Reply:
        raise AssertionError("a run waits for a person; it does not launch one")


HARNESS = Human()
