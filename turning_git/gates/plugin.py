"""A kind of rule from another package. Of all that it returns, only its facts are kept."""

from functools import cache

from msgspec.structs import replace

from turning_git.errors import Interrupted, TurningError
from turning_git.gates.facts import bounded
from turning_git.gates.scene import (
    Args,
    BadSetting,
    CannotRun,
    Read,
    RuleKind,
    Scene,
    Shape,
    Subject,
)
from turning_git.record.rules import Check, Rule
from turning_git.system.plugins import Plugin, find_plugin, names_in

_GROUP = "turning_git.rules"


def plugged_names() -> list[str]:
    return names_in(_GROUP)


@cache
def plugin_kind(name: str) -> RuleKind | None:
    plugin = find_plugin(_GROUP, name)
    return _PluginKind(plugin) if plugin else None


class _PluginKind:
    def __init__(self, plugin: Plugin) -> None:
        self._plugin = plugin
        self._kind: RuleKind = plugin.load("SETTINGS", "SUBJECT", "prepare", "check")
        declared = (self._kind.SETTINGS, self._kind.SUBJECT)
        self.SETTINGS, self.SUBJECT = plugin.checked(
            "SETTINGS or SUBJECT", declared, tuple[dict[str, Shape], Subject]
        )
        if plugin.name not in self.SETTINGS:
            raise plugin.broken("does not have its own name among its SETTINGS")

    def prepare(self, args: Args, read: Read) -> Args:
        try:
            given = self._plugin.call("failed in prepare", lambda: self._kind.prepare(args, read))
            prepared = self._plugin.checked("set of settings", given, Args)
            if strays := sorted(prepared.keys() - self.SETTINGS.keys()):
                raise self._plugin.broken(f"prepared `{strays[0]}`, which is not in its SETTINGS")
        except TurningError as error:
            raise BadSetting(self._plugin.name, str(error), hint=error.hint) from error
        return prepared

    def check(self, rule: Rule, scene: Scene) -> Check:
        own = replace(rule, args=dict(rule.args))
        try:
            given = self._plugin.call("failed in check", lambda: self._kind.check(own, scene))
            facts = self._plugin.checked("check", given, Check).facts
        except Interrupted:
            raise
        except TurningError as error:
            # It has found neither a fault nor the lack of one.
            raise CannotRun(str(error), hint=" ".join(error.hint.split())) from error
        return Check(rule.name, bounded(facts))
