"""Finding other packages' code, which may not be installed, and not taking it at its word."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from turning_git.errors import TurningError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

T = TypeVar("T")


@dataclass(frozen=True)
class Plugin:
    name: str
    entry: "EntryPoint"

    @property
    def package(self) -> str:
        return self.entry.dist.name if self.entry.dist else self.entry.module

    def load(self, *members: str) -> Any:
        loaded = self.call("cannot be loaded", self.entry.load)
        if missing := [member for member in members if not hasattr(loaded, member)]:
            raise self.broken(f"lacks {', '.join(missing)}")
        return loaded

    def call(self, if_it_fails: str, function: Callable[[], T]) -> T:
        """Lets out no exception but a TurningError."""
        try:
            return function()
        except TurningError:
            raise
        # A plugin's `sys.exit(0)` would otherwise look like a run that completed.
        except (Exception, SystemExit) as error:
            raise self.broken(f"{if_it_fails}: {type(error).__name__}: {error}") from error

    def checked(self, what: str, value: object, kind: type[T]) -> T:
        """A copy that is `kind` all the way down. The record could not be read back otherwise."""
        try:
            return msgspec.convert(msgspec.to_builtins(value), kind)
        except (TypeError, msgspec.ValidationError) as error:
            raise self.broken(f"gave an unusable {what}: {error}") from None

    def broken(self, problem: str) -> TurningError:
        return TurningError(
            f"the plugin {self.name!r} ({self.entry.value}) {problem}",
            hint=f"repair or upgrade the package {self.package}",
        )


def require_extra(extra: str, module: str, *, needed_by: str) -> None:
    if not find_spec(module):
        raise TurningError(
            f"{needed_by} needs turning-git's `{extra}` extra, which is not installed",
            hint=f"in a clone, run `pipx install --force '.[{extra}]'`; without one, "
            f"`pipx install --force 'turning-git[{extra}] @ git+URL'` (or the same with `uv tool`)",
        )


def names_in(group: str) -> list[str]:
    return sorted({entry.name for entry in _entries(group)})


def find_plugin(group: str, name: str) -> Plugin | None:
    """Imports nothing of the plugin's."""
    found = [Plugin(name, entry) for entry in _entries(group) if entry.name == name]
    if len(found) > 1:
        packages = " and ".join(sorted(plugin.package for plugin in found))
        raise TurningError(f"{packages} each provide {name!r}", hint="uninstall all but one")
    return next(iter(found), None)


@cache
def _entries(group: str) -> Iterable["EntryPoint"]:
    # This reads the metadata of every installed package, so built-in names never come here.
    from importlib.metadata import entry_points

    return entry_points(group=group)
