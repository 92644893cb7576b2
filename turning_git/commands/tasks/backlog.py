"""A plan with its flags worked out: what each task's run would be started with."""

from collections.abc import Sequence
from dataclasses import dataclass

from turning_git.commands.start.options import Options
from turning_git.commands.start.run_name import slug
from turning_git.record.definition import Budget
from turning_git.record.definition import Task as RecordedTask
from turning_git.record.format.task_trailer import task_id
from turning_git.store.task_branch import TaskBranch

_ROOM_FOR_THE_PLAN = 16


@dataclass(frozen=True)
class Task:
    name: str
    line: int
    after: tuple[str, ...]
    expression: str
    options: Options
    """Its budgets are those of the task alone."""
    issue: str | None
    record: RecordedTask
    plans_checks: tuple[str, ...] = ()
    """Those that its own replace. It must still not break them on the branch."""

    @property
    def id(self) -> str:
        return task_id(self.record.plan, self.record.name)

    @property
    def run_stem(self) -> str:
        plan = self.record.plan.rpartition("/")[2].rsplit(".", 1)[0]
        return slug(f"{plan[:_ROOM_FOR_THE_PLAN]} {self.name}")


@dataclass(frozen=True)
class Backlog:
    plan: str
    """As `RecordedTask.plan`."""
    tasks: Sequence[Task]
    branch: TaskBranch
    base: str | None
    """Where the branch begins, if it has to be made."""
    budget: Budget
    jobs: int
