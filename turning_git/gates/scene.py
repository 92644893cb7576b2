"""What a rule is given to look at, and what a kind of rule must provide."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol, TypeVar

from turning_git.errors import OperationalError, TurningError, nearest
from turning_git.record.rules import Check, Rule
from turning_git.system.processes.supervisor import Supervisor

T = TypeVar("T")
Args = dict[str, tuple[str, ...]]
Read = Callable[[str], str]
Shape = Literal["line", "block", "list"]
"""How a setting is written: one line, text that may span lines, or several values."""
Subject = Literal["files", "json", "anything"]

YES_OR_NO = {"yes": True, "no": False, "true": True, "false": False, "on": True, "off": False}


@dataclass(frozen=True)
class Scene:
    directory: Path
    changed: Collection[str]
    """The paths that differ from the base."""
    env: Mapping[str, str]
    seconds: float
    """The time allowed to each command."""
    supervisor: Supervisor
    submission: str = ""
    item: Mapping[str, object] | None = None
    folder: str = ""
    """Where in `directory` commands run. Paths in rules and facts start from `directory`."""
    item_id: str | None = None


class RuleKind(Protocol):
    """A module in `kinds/`. Its name in the registry is the setting that selects it."""

    SETTINGS: dict[str, Shape]
    SUBJECT: Subject

    def prepare(self, args: Args, read: Read) -> Args:
        """The settings as they go into the record. Raises BadSetting."""

    def check(self, rule: Rule, scene: Scene) -> Check: ...


class BadSetting(TurningError):
    """A fault in one setting of a rule. The gate's parser adds the file and the line."""

    def __init__(self, key: str, message: str, *, hint: str) -> None:
        super().__init__(message, hint=hint)
        self.key = key


def choice(given: Args, key: str, choices: Mapping[str, T], default: T) -> T:
    """What a setting's word stands for. Raises BadSetting."""
    if key not in given:
        return default
    [value] = given[key]
    word = value.lower().strip("*.")
    if word not in choices:
        hint = f"{nearest(word, choices)}use {' or '.join(choices)}"
        raise BadSetting(key, f"`{key}` cannot be {value!r}", hint=hint)
    return choices[word]


class CannotRun(OperationalError):
    """The machine lacks a rule's program, which says nothing about the work."""
