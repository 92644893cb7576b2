"""Where the tasks of a plan stand, for programs and for people."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from turning_git.errors import TurningError
from turning_git.record.state import State, Status
from turning_git.views.labels import STATUS_WORDS, built_in_failure
from turning_git.views.status.next_steps import Step, next_steps, steps_text
from turning_git.views.text import code_span, counted, excerpt, listed, one_line, plain
from turning_git.views.usage import usage_text

TaskStatus = Status | Literal["landed", "blocked", "pending"]
_FAILED = ("failed", "cancelled")
_LONGEST_REASON = 300


@dataclass(frozen=True, kw_only=True)
class Row:
    name: str
    status: TaskStatus
    after: tuple[str, ...]
    waits_for: tuple[str, ...]
    state: State | None
    """Of the run that counts."""
    spenders: Sequence[State]
    """Of every run that the task has had."""
    commit: str | None
    is_outdated: bool
    problem: TurningError | None

    @property
    def status_words(self) -> str:
        if self.status in ("landed", "blocked", "pending"):
            return self.status
        return STATUS_WORDS[self.status]


@dataclass(frozen=True)
class Report:
    plan: str
    branch: str
    rows: Sequence[Row]
    spent_budget: str | None
    """The name of a cap that the plan has reached."""
    pull_request: str | None = None

    @property
    def landed(self) -> list[Row]:
        return [row for row in self.rows if row.status == "landed"]

    @property
    def exit_code(self) -> int:
        if len(self.landed) == len(self.rows):
            return 0
        return 1 if any(row.status in _FAILED for row in self.rows) else 3


def report_data(report: Report) -> dict[str, Any]:
    tasks = [
        {
            "name": row.name,
            "run": row.state.run if row.state else None,
            "status": row.status,
            "after": row.after,
            "commit": row.commit,
            "reason": reason_for(row) or None,
            **_spend([row]),
        }
        for row in report.rows
    ]
    fields = {"plan": report.plan, "branch": report.branch, "pull_request": report.pull_request}
    return {**fields, **_spend(report.rows), "tasks": tasks}


def order_cells(report: Report) -> list[list[str]]:
    """Tasks of one step can run at the same time."""
    steps: dict[str, int] = {}
    for row in report.rows:
        steps[row.name] = 1 + max((steps[name] for name in row.after), default=0)
    rows = sorted(report.rows, key=lambda row: steps[row.name])
    cells = (
        [str(steps[r.name]), one_line(r.name, 60), r.status_words, listed(r.after)] for r in rows
    )
    return [["STEP", "TASK", "STATUS", "AFTER"], *cells]


def outcome_cells(report: Report) -> list[list[str]]:
    def cells(row: Row) -> list[str]:
        run, commit = row.state.run if row.state else "-", (row.commit or "-")[:12]
        return [one_line(row.name, 60), row.status_words, spent_on([row]) or "-", commit, run]

    return [["TASK", "STATUS", "SPENT", "COMMIT", "RUN"], *map(cells, report.rows)]


def headline_of(report: Report) -> str:
    tally = f"{len(report.landed)} of {counted(len(report.rows), 'task')} landed on {report.branch}"
    used = spent_on(report.rows)
    return f"{one_line(report.plan, 200)}: {tally}" + (f"; spent {used}" if used else "")


def advice(report: Report, command: str) -> str:
    """Why each task has not landed, and what to type. `command` is the one that was typed."""
    parts = []
    for row in report.rows:
        if reason := reason_for(row):
            steps = "" if row.status == "landed" else _steps(row, report)
            parts.append(f"{one_line(row.name, 60)}: {reason}\n{steps}".rstrip())
    if len(report.landed) < len(report.rows):
        if report.spent_budget:
            parts.append(f"The plan's budget is spent. Raise --max-{report.spent_budget} for more.")
        parts.append(f"To carry on, without repeating what has landed:\n  {command}")
    if report.pull_request:
        parts.append(f"The pull request is {report.pull_request}")
    elif report.landed:
        parts.append(f"To bring what has landed into your branch:\n  git merge {report.branch}")
    return "\n\n".join(parts)


def reason_for(row: Row) -> str:
    state = row.state
    if row.status == "landed":
        is_edited = "it was edited after it landed, and was not run again; rename it to have it run"
        return is_edited if row.is_outdated else ""
    if row.problem:
        return plain(excerpt(str(row.problem), 2000)).replace("\n", "\n  ")
    if state and row.status == "failed" and state.ending:
        merged = " after the merge" if state.base_seq > 1 else ""
        if state.ending.ruled:
            return "it was rejected"
        facts = (
            f"{built_in_failure(f.rule) or f'the rule {code_span(f.rule)}'} ({f.where})"
            for f in state.ending.facts
        )
        return f"it fails{merged}: {listed([*dict.fromkeys(facts)], most=3)}"
    if state and row.status == "needs_review" and state.ending:
        return one_line("; ".join(doubt.what for doubt in state.ending.doubts), _LONGEST_REASON)
    if state and state.stop and row.status != "running":
        is_budget = state.stop.reason == "budget"
        return "its budget is spent" if is_budget else one_line(state.stop.detail, _LONGEST_REASON)
    if row.status == "cancelled":
        return "it was cancelled; an edit to the task starts it anew"
    return (
        f"it waits for {listed(row.waits_for)}" if row.waits_for and row.status != "pending" else ""
    )


def spent_on(rows: Sequence[Row]) -> str:
    spend = _spend(rows)
    return usage_text(spend["tokens"], None, spend["cost_usd"], spend["cost_is_estimated"])


def _spend(rows: Sequence[Row]) -> dict[str, Any]:
    states = [state for row in rows for state in row.spenders]
    tokens = [state.tokens for state in states if state.tokens is not None]
    costs = [state.cost_usd for state in states if state.cost_usd is not None]
    return {
        "tokens": sum(tokens) if tokens else None,
        "cost_usd": sum(costs) if costs else None,
        "cost_is_estimated": any(state.cost_is_estimated for state in states),
    }


def _steps(row: Row, report: Report) -> str:
    if row.problem:
        return f"  hint: {plain(row.problem.hint)}"
    state = row.state
    if state is None or row.waits_for or (state.stop and state.stop.reason == "budget"):
        return ""
    if row.status == "waiting":
        return steps_text(next_steps(state, "waiting"))
    run = state.run
    status = Step(f"turning status {run}", "says why")
    revise = Step(f'turning revise "..." --run {run}', "tells the team what to do")
    steps = {
        "needs_review": [
            Step(f"turning diff {run}", "shows the work"),
            Step(f"turning approve {run}", f"lets it land on {report.branch}"),
            revise,
        ],
        "failed": [status, revise],
        "halted": [status],
    }.get(row.status, [])
    return steps_text(steps)
