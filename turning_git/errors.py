"""Errors that users see. Each has a cause, the next thing to type, and an exit code."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import ClassVar


class TurningError(Exception):
    """Bad input or usage, and the base of every other error."""

    exit_code: ClassVar[int] = 2

    def __init__(self, message: str, *, hint: str) -> None:
        super().__init__(message)
        self.hint = hint


class Refused(TurningError):
    """The request made sense, but carrying it out would lose work or pass something unjudged."""

    exit_code = 1


class NothingToDo(TurningError):
    exit_code = 3


class OperationalError(TurningError):
    """Something outside the input failed: git, the disk, a lock, a missing program."""

    exit_code = 4


class Interrupted(TurningError):
    exit_code = 130


def nearest(word: str, known: Iterable[str]) -> str:
    """The opening of a hint for a misspelt name, or nothing if no known name is close."""
    close = get_close_matches(word[:100].lower(), list(known), n=1)
    return f"did you mean {close[0]!r}? " if close else ""
