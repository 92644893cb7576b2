"""Where a backlog's tasks stand, as the logs of their runs and their branch have it."""

from collections.abc import Sequence
from graphlib import TopologicalSorter
from typing import Any

from turning_git.commands.tasks.plan.tasks import key_for
from turning_git.coordinator.runs import RecordedRun
from turning_git.record.definition import Task
from turning_git.record.format.task_trailer import task_id
from turning_git.record.state import State
from turning_git.store.task_branch import TaskBranch
from turning_git.views.backlog import Report, Row, TaskStatus, reason_for, spent_on
from turning_git.views.text import headline, one_line


def task_of(state: State) -> Task | None:
    """A fork is the user's own experiment."""
    return None if state.started.forked_from else state.definition.task


def backlog_view(plan: str, runs: Sequence[RecordedRun]) -> dict[str, Any]:
    """`runs` are those of this plan's tasks, newest first."""
    report = _report(plan, runs)
    steps: dict[str, int] = {}
    for row in report.rows:
        steps[row.name] = 1 + max((steps[name] for name in row.after), default=0)
    tasks = [
        {
            "name": one_line(row.name, 200),
            "title": row.state and headline(row.state.definition.goal, 200),
            "run": row.state and row.state.run,
            "status": row.status,
            "step": steps[row.name],
            "after": [one_line(name, 200) for name in row.after],
            "commit": row.commit,
            "reason": reason_for(row),
            "spent": spent_on([row]),
        }
        for row in sorted(report.rows, key=lambda row: steps[row.name])
    ]
    return {
        "plan": plan,
        "branch": report.branch,
        "pull_request": report.pull_request,
        "spent": spent_on(report.rows),
        "tasks": tasks,
    }


def _report(plan: str, runs: Sequence[RecordedRun]) -> Report:
    by_task: dict[str, list[RecordedRun]] = {}
    orders = []
    for run in runs:
        if task := task_of(run.state):
            by_task.setdefault(task.name, []).append(run)
            orders.append(task.order)
    # A task that the plan has lost since, or that was ticked off, still has its run.
    planned = {key_for(name) for name in orders[0]}
    order = {name: () for name in reversed(by_task) if name not in planned} | orders[0]
    branch = TaskBranch(runs[0].refs.repository, runs[0].state.started.branch or "")
    landings = branch.landings(tip) if (tip := branch.tip) else {}
    commits = {mark.task: commit for commit, mark in landings.items()}
    rows: dict[str, Row] = {}
    for name in TopologicalSorter(order).static_order():
        own, after = by_task.get(key_for(name), []), order.get(name, ())
        commit = _landing(own[0]) if own else commits.get(task_id(plan, key_for(name)))
        waits_for = tuple(other for other in after if rows[other].status != "landed")
        is_blocked = any(rows[other].status not in ("pending", "running") for other in waits_for)
        status: TaskStatus = own[0].status if own else "blocked" if is_blocked else "pending"
        rows[name] = Row(
            name=name,
            status="landed" if commit else status,
            after=after,
            waits_for=waits_for,
            state=own[0].state if own else None,
            spenders=[run.state for run in own],
            commit=commit,
            is_outdated=False,
            problem=None,
        )
    published = [run.state.published for run in runs if run.state.published]
    url = max(published, key=lambda event: event.at).url if published else None
    return Report(plan, branch.name, list(rows.values()), None, url)


def _landing(run: RecordedRun) -> str | None:
    state = run.state
    if state.landed and state.has_landed and state.ending:
        return state.landed.commit
    has_nothing_to_land = state.status == "completed" and state.code == state.base.tree
    return state.base.head if has_nothing_to_land else None
