"""A harness from another package, held to what the protocol promises."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from turning_git.agents.protocol import Harness, Reply, Request
from turning_git.agents.replies import settled
from turning_git.errors import Interrupted, TurningError
from turning_git.record.agents import Agent, Failure
from turning_git.system.plugins import Plugin, find_plugin, names_in

_GROUP = "turning_git.harnesses"


def plugged_names() -> list[str]:
    return names_in(_GROUP)


def plugin_harness(name: str) -> Harness | None:
    plugin = find_plugin(_GROUP, name)
    return _PluginHarness(plugin) if plugin else None


class _PluginHarness:
    def __init__(self, plugin: Plugin) -> None:
        self._plugin = plugin
        self._harness: Harness = plugin.load("complete", "check", "generate")

    def complete(self, agent: Agent) -> Agent:
        given = self._plugin.call("failed in complete", lambda: self._harness.complete(agent))
        completed = self._plugin.checked("agent", given, Agent)
        # These are the user's to choose.
        chosen = {name: getattr(agent, name) for name in ("harness", "access", "role", "focus")}
        return replace(completed, **chosen)

    def check(self, agent: Agent, directory: Path, env: Mapping[str, str]) -> None:
        self._plugin.call("failed in check", lambda: self._harness.check(agent, directory, env))

    def generate(self, request: Request) -> Reply:
        try:
            given = self._plugin.call("failed in generate", lambda: self._harness.generate(request))
            return settled(self._plugin.checked("reply", given, Reply))
        except Interrupted:
            raise
        except TurningError as error:
            return settled(Reply(failure=Failure("crash", str(error))))
