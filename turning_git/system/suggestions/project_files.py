"""Reading the files that describe a project. One that is missing or malformed says nothing."""

import json
import tomllib
from configparser import ConfigParser, Error
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Suggestion:
    setup: str | None = None
    check: str | None = None
    makes: str | None = None
    """The folder that these commands make in the checkout."""
    is_optional: bool = False
    """Whether the check can do without `setup`, by using what the user has installed."""


class ProjectFiles:
    def __init__(self, checkout: Path) -> None:
        self._checkout = checkout

    def has(self, pattern: str) -> bool:
        return any(self._checkout.glob(pattern))

    def matching(self, *patterns: str) -> list[str]:
        paths = {path for pattern in patterns for path in self._checkout.glob(pattern)}
        return sorted(str(path.relative_to(self._checkout)) for path in paths if path.is_file())

    def text(self, name: str) -> str:
        path = self._checkout / name
        try:
            return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""
        except (OSError, ValueError):
            return ""

    def data(self, name: str) -> dict[str, Any]:
        """A JSON, TOML or INI file."""
        parse = {".json": json.loads, ".toml": tomllib.loads}.get(Path(name).suffix, _ini)
        try:
            return table(parse(self.text(name)))
        except (ValueError, Error, RecursionError):
            return {}


def table(value: object, *keys: str) -> dict[str, Any]:
    """The mapping that the keys lead to, or an empty one."""
    for key in keys:
        value = table(value).get(key)
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """The entries of a list, or the lines of an INI file's value."""
    entries = value.splitlines() if isinstance(value, str) else value
    if not isinstance(entries, list | tuple):
        return []
    found = (each.partition(" #")[0].strip() for each in entries if isinstance(each, str))
    return [each for each in found if each]


def _ini(text: str) -> dict[str, dict[str, str]]:
    parser = ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    return {name: dict(section) for name, section in parser.items()}
