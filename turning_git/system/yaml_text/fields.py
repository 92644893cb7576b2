"""A mapping's keys, and the lines that they stand on."""

import re
from typing import Any

from turning_git.errors import TurningError


class Fields(dict[str, Any]):
    """A mapping that knows the line of each key."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[str, int] = {}


class YamlError(TurningError):
    def __init__(self, line: int, cause: str, hint: str) -> None:
        super().__init__(f"line {line}: {cause}", hint=hint)


def field_name(key: str) -> str:
    return re.sub(r"[\s-]+", "_", key.strip().lower())
