"""All that is checked and fetched before the first task starts, so that it fails in the evening."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from turning_git.commands.start.definition import define
from turning_git.commands.start.issue import with_issue
from turning_git.commands.start.options import with_directory
from turning_git.commands.tasks.backlog import Backlog, Task
from turning_git.commands.tasks.standing import Standing
from turning_git.coordinator.reporter import Reporter
from turning_git.errors import TurningError
from turning_git.forge.protocol import Forge
from turning_git.gates.parser.outline import Malformed
from turning_git.store.base import commit_to_build_on, uncommitted_paths
from turning_git.store.objects.database import Objects
from turning_git.store.repository import Repository
from turning_git.system.sandbox.probe import require_sandbox
from turning_git.system.settings import load_settings
from turning_git.views.text import counted, listed


def check_tasks(
    backlog: Backlog, standings: Sequence[Standing], forge: Forge | None, reporter: Reporter
) -> Backlog:
    """With a forge, the tasks that have not landed get the text of their issues."""
    repository = backlog.branch.repository
    settings, tasks = load_settings(repository.checkout), []
    order = {task.name: task.after for task in backlog.tasks}
    for standing in standings:
        task = replace(standing.task, record=structs.replace(standing.task.record, order=order))
        try:
            if not standing.landed:
                if forge:
                    task = _with_forge(task, repository, forge, reporter)
                options = with_directory(task.options, Path.cwd(), repository, Reporter())
                options = replace(options, goal=options.goal or task.name)
                require_sandbox(define(task.expression, options, settings, repository.checkout))
        except TurningError as error:
            if error.exit_code != TurningError.exit_code:
                raise
            raise Malformed(task.line, f"in {task.name!r}, {error}", hint=error.hint) from None
        tasks.append(task)
    return replace(backlog, tasks=tasks)


def _with_forge(task: Task, repository: Repository, forge: Forge, reporter: Reporter) -> Task:
    options = replace(task.options, uses_forge=True)
    if task.issue:
        quoted = with_issue(replace(options, goal=None), task.issue, repository, forge, reporter)
        more = f"\n\nThe user adds:\n\n{options.goal}" if options.goal else ""
        options = replace(quoted, goal=f"{quoted.goal}{more}")
    return replace(task, options=options)


def open_branch(backlog: Backlog, reporter: Reporter) -> None:
    branch, repository = backlog.branch, backlog.branch.repository
    name = backlog.base or "HEAD"
    if not (backlog.base or repository.commit_named(name)):
        raise TurningError("this repository has no commit to start from", hint="commit something")
    branch.require_not_checked_out()
    with closing(Objects(repository)) as objects:
        start = commit_to_build_on(repository, objects, "--base", name)
    if (tip := branch.tip) is None:
        branch.create(start)
        reporter.note(f"made the branch {branch.name} at {start[:12]}")
    elif missing := repository.subjects(tip, start, 1000):
        reporter.warn(
            f"tasks start from {branch.name}, which lacks {counted(len(missing), 'commit')} "
            f"of {name}"
        )
    if paths := [path for path in uncommitted_paths(repository) if path != backlog.plan]:
        reporter.warn(f"uncommitted changes are left out ({listed(paths, most=3)})")
