"""The last line of a commit that lands a task. It outlasts the run, and a rebase of the branch."""

from typing import NamedTuple
from urllib.parse import quote

KEY = "Turning-Task"


class TaskTrailer(NamedTuple):
    task: str
    """As `task_id` gives it."""
    digest: str
    run: str
    work: str
    """The start of the id of the run's commit that was landed."""

    @property
    def line(self) -> str:
        return f"{KEY}: {' '.join(self)}"


def task_id(plan: str, name: str) -> str:
    return quote(f"{plan}:{name}", safe="/:", errors="surrogateescape")


def read_trailer(value: str) -> TaskTrailer | None:
    words = value.split()
    return TaskTrailer(*words) if len(words) == len(TaskTrailer._fields) else None
