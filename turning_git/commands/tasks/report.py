"""From the standings to the rows that the user is shown."""

from collections.abc import Sequence

from turning_git.commands.tasks.backlog import Backlog
from turning_git.commands.tasks.budget import unclaimed
from turning_git.commands.tasks.standing import Standing
from turning_git.coordinator.writer.lock import RunIsHeld
from turning_git.errors import Interrupted
from turning_git.views.backlog import Report, Row, TaskStatus


def report_on(backlog: Backlog, standings: Sequence[Standing]) -> Report:
    rows: dict[str, Row] = {}
    for each in standings:
        task, problem = each.task, None if each.landed else each.problem
        waits_for = tuple(name for name in task.after if rows[name].status != "landed")
        is_blocked = any(rows[name].status != "pending" for name in waits_for)
        status: TaskStatus = each.run.status if each.run else "blocked" if is_blocked else "pending"
        if problem and not isinstance(problem, RunIsHeld | Interrupted):
            status = "failed"
        rows[task.name] = Row(
            name=task.name,
            status="landed" if each.landed else status,
            after=task.after,
            waits_for=waits_for,
            state=each.run.state if each.run else None,
            spenders=[run.state for run in each.runs],
            commit=each.landed,
            is_outdated=each.is_outdated,
            problem=problem,
        )
    spent = [name for name, left in unclaimed(backlog.budget, standings, {}).items() if not left]
    return Report(backlog.plan, backlog.branch.name, list(rows.values()), next(iter(spent), None))
