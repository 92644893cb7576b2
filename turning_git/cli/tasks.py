"""The command that works through a plan."""

import inspect
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Exit, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli import start
from turning_git.cli.terminal.output import say, say_json, table

if TYPE_CHECKING:
    from turning_git.views.backlog import Report

app = Typer()
# These make sense only for one run.
_NOT_FOR_A_PLAN = ("expression", "goal", "issue", "name", "dirty", "detach", "temporal", "remote")


def _with_the_flags_of_run(command: Callable[..., None]) -> Callable[..., None]:
    """So that a flag which `run` gains works here, and in a plan, without a second list."""
    run = next(each.callback for each in start.app.registered_commands if each.name == "run")
    assert run
    *own, _ = inspect.signature(command).parameters.values()
    taken = {*_NOT_FOR_A_PLAN, *(parameter.name for parameter in own)}
    more = [p for p in inspect.signature(run).parameters.values() if p.name not in taken]
    vars(command)["__signature__"] = inspect.Signature([*own, *more])
    return command


@app.command(rich_help_panel="Start", epilog="`turning tasks tonight.md --jobs 3 --max-usd 20`")
@_with_the_flags_of_run
def tasks(
    context: Context,
    plan: Annotated[
        Path,
        Argument(
            metavar="PLAN.md", help="A Markdown file with a heading or a checkbox for each task."
        ),
    ],
    jobs: Annotated[
        int, Option(min=1, help="Work on this many tasks at once.", rich_help_panel=a.AGENTS)
    ] = 1,
    into: Annotated[
        str | None,
        Option(
            metavar="BRANCH",
            help="The branch that the tasks land on. Default: tasks/PLAN.",
            rich_help_panel=a.CODE,
        ),
    ] = None,
    base: Annotated[
        str | None,
        Option(
            metavar="COMMIT", help="Where that branch begins, if it is new.", rich_help_panel=a.CODE
        ),
    ] = None,
    team: Annotated[
        str | None,
        Option(
            metavar="EXPR",
            help="The team for each task: an expression, @FILE or a preset.",
            rich_help_panel=a.AGENTS,
        ),
    ] = None,
    pr: Annotated[bool, Option("--pr", help="At the end, open one pull request.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the order; start nothing.")] = False,
    json: a.Json = False,
    **flags_of_run: Any,
) -> None:
    """Work through a plan's tasks, and land them on one branch. Budgets cover the whole plan."""
    from dataclasses import replace

    from turning_git.cli.plan_flags import read_backlog
    from turning_git.cli.terminal.progress import Warnings
    from turning_git.cli.terminal.task_progress import TaskProgress
    from turning_git.commands.forge_session import connect
    from turning_git.commands.tasks.plan.reader import located_in
    from turning_git.commands.tasks.prepare import check_tasks, open_branch
    from turning_git.commands.tasks.pull_request import choose_target, publish
    from turning_git.commands.tasks.report import report_on
    from turning_git.commands.tasks.scheduler import Scheduler
    from turning_git.commands.tasks.standing import Survey
    from turning_git.coordinator.orders.delivery import require_user
    from turning_git.store.task_branch import holding_plan

    with located_in(str(plan)):
        backlog, pr = read_backlog(context, plan)
        repository, standings = backlog.branch.repository, Survey(backlog).standings()
        needs_forge = pr or any(each.task.issue and not each.landed for each in standings)
        forge = connect(repository) if needs_forge and not dry_run else None
        backlog = check_tasks(backlog, standings, forge, Warnings())
    if dry_run:
        return _print_order(report_on(backlog, standings), json=json)
    require_user("tasks")
    target = choose_target(backlog, forge) if forge and pr else None
    with holding_plan(repository, backlog.plan):
        if not all(each.landed for each in standings):
            open_branch(backlog, Warnings())
        scheduler = Scheduler(backlog, TaskProgress([task.name for task in backlog.tasks]).of)
        url = None
        try:
            scheduler.work()
            if forge and target:
                report = report_on(backlog, scheduler.standings())
                url = publish(backlog, report, forge, target, Warnings())
        finally:  # Ctrl-C and a forge that is down both leave a table
            report = replace(report_on(backlog, scheduler.standings()), pull_request=url)
            _print_outcome(report, json=json)
    raise Exit(report.exit_code)


def _print_order(report: "Report", *, json: bool) -> None:
    from turning_git.views.backlog import headline_of, order_cells, report_data

    if json:
        say_json(report_data(report))
    else:
        say(f"{headline_of(report)}\n\n{table(order_cells(report))}")


def _print_outcome(report: "Report", *, json: bool) -> None:
    from turning_git.views.backlog import advice, headline_of, outcome_cells, report_data

    if json:
        say_json(report_data(report))
    else:
        command = shlex.join(["turning", *sys.argv[1:]])
        parts = [headline_of(report), table(outcome_cells(report)), advice(report, command)]
        say("\n" + "\n\n".join(filter(None, parts)))
