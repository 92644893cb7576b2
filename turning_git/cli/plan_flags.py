"""A plan's settings are the flags of `turning tasks`, and mean what they would if typed."""

import inspect
import io
import json
from collections.abc import Mapping, Sequence
from contextlib import redirect_stderr
from dataclasses import replace
from pathlib import Path
from typing import Any

from typer import BadParameter, Context

from turning_git.cli.arguments import read_expression
from turning_git.commands.start.options import Options, budget_with
from turning_git.commands.tasks.backlog import Backlog, Task
from turning_git.commands.tasks.budget import SHARED
from turning_git.commands.tasks.plan.blocks import Setting
from turning_git.commands.tasks.plan.reader import PlannedTask, parse_plan
from turning_git.commands.tasks.plan.tasks import key_for
from turning_git.errors import TurningError
from turning_git.gates.parser.outline import Malformed
from turning_git.record import definition
from turning_git.record.format.trailers import checksum
from turning_git.store.repository import Repository
from turning_git.store.task_branch import TaskBranch
from turning_git.system.files import read_text
from turning_git.system.yaml_text import yes_or_no

Flags = dict[str, Any]

_TYPED_ONLY = ("plan", "dry_run", "json")
_OF_THE_WHOLE_PLAN = ("jobs", "into", "base", "pr")
_SHARED_CAPS = tuple(f"max_{name}" for name in SHARED)
_ISSUE = "issue"
# A flag of `run` is either a field of Options, or changes the team as a further parameter here.
_SHAPE_THE_TEAM = tuple(inspect.signature(read_expression).parameters)[2:]
USED = {*_TYPED_ONLY, *_OF_THE_WHOLE_PLAN, "team", *_SHAPE_THE_TEAM, *Options.__annotations__}


def read_backlog(context: Context, path: Path) -> tuple[Backlog, bool]:
    """Also says whether a pull request is wanted. Raises Malformed."""
    options = {
        spelling.removeprefix("--"): option
        for option in context.command.params
        for spelling in (*option.opts, *option.secondary_opts)
        if option.name not in _TYPED_ONLY
    }
    for_tasks = [key for key in options if options[key].name not in _OF_THE_WHOLE_PLAN]
    plan = parse_plan(read_text(path), str(path), options, [*for_tasks, _ISSUE])
    typed = {
        name: value
        for name, value in context.params.items()
        if getattr(context.get_parameter_source(name), "name", "") == "COMMANDLINE"
    }
    flags = _flags_from(plan.defaults, options, context) | typed
    repository = Repository.discover(Path.cwd())
    defaults = _without(flags, *_TYPED_ONLY, *_OF_THE_WHOLE_PLAN, *_SHARED_CAPS)
    name = _name_of(path, repository)
    tasks = [
        _task(task, name, plan.notes, defaults, _flags_from(task.settings, options, context))
        for task in plan.tasks
    ]
    stem = "-".join(path.stem.split())
    backlog = Backlog(
        plan=name,
        tasks=tasks,
        branch=TaskBranch(repository, flags.get("into") or f"tasks/{stem}"),
        base=flags.get("base"),
        budget=budget_with(definition.Budget(), _options(flags)),
        jobs=flags.get("jobs", 1),
    )
    return backlog, flags.get("pr", False)


def _name_of(path: Path, repository: Repository) -> str:
    place, root = path.parent.resolve() / path.name, repository.checkout.resolve()
    return place.relative_to(root).as_posix() if place.is_relative_to(root) else path.name


def _flags_from(settings: Sequence[Setting], options: Mapping[str, Any], context: Context) -> Flags:
    flags: Flags = {}
    for setting in settings:
        option = options.get(setting.key)
        name, is_list = (option.name, option.multiple) if option else (setting.key, False)
        if not setting.values:
            hint = "give it one, or take the line out"
            raise Malformed(setting.line, f"`{setting.key}` has no value", hint=hint)
        if not is_list and (name in flags or len(setting.values) > 1):
            raise Malformed(setting.line, f"`{setting.key}` takes one value", hint="keep one")
        values = [_value(text, setting, option, context) for text in setting.values]
        flags[name] = [*flags.get(name, ()), *values] if is_list else values[0]
    return flags


def _value(text: str, setting: Setting, option: Any, context: Context) -> Any:
    if option is None:
        return text
    if not option.is_flag:
        try:
            return option.type.convert(text, option, context)
        except BadParameter as error:
            hint = f"write it as you would after --{setting.key}"
            raise Malformed(setting.line, f"`{setting.key}`: {error.message}", hint=hint) from None
    if (is_on := yes_or_no(text)) is None:
        raise Malformed(setting.line, f"`{setting.key}` is {text[:60]!r}", hint="write yes or no")
    return is_on != (f"--{setting.key}" in option.secondary_opts)


def _task(task: PlannedTask, plan: str, notes: str, defaults: Flags, own: Flags) -> Task:
    flags = (_without(defaults, *_SHAPE_THE_TEAM) if "team" in own else defaults) | own
    expression, is_ours = _team(task, flags)
    notes = notes and f"This is one task of a plan, which says of them all:\n\n{notes}"
    goal = "\n\n".join(filter(None, [task.text, notes])) or None
    issue = flags.get(_ISSUE)
    frozen = _without(flags, _ISSUE, "max_turns", *_SHARED_CAPS)
    record = definition.Task(
        plan=plan,
        name=key_for(task.name),
        digest=checksum(" ".join(task.text.split()), issue or ""),
        flags={
            name: json.dumps(value, default=str)
            for name, value in sorted(frozen.items())
            if value != getattr(Options, name, None)
        },
    )
    options = replace(_options(flags), goal=goal, is_shipped_team=is_ours)
    replaced = tuple(c for c in defaults.get("checks", ()) if c not in options.checks)
    return Task(task.name, task.line, task.after, expression, options, issue, record, replaced)


def _team(task: PlannedTask, flags: Flags) -> tuple[str, bool]:
    """The goal is given apart, since a task's text may begin with an @."""
    shape = {name: flags[name] for name in _SHAPE_THE_TEAM if name in flags}
    try:
        with redirect_stderr(io.StringIO()):  # or it would print a preset for every task
            expression, _, is_ours = read_expression(flags.get("team", "default"), "", **shape)
    except TurningError as error:
        raise Malformed(task.line, f"in {task.name!r}, {error}", hint=error.hint) from None
    return expression, is_ours


def _options(flags: Flags) -> Options:
    given = {name: value for name, value in flags.items() if name in Options.__annotations__}
    return replace(Options(**given), gate=Path(flags["gate"]) if "gate" in flags else None)


def _without(flags: Flags, *names: str) -> Flags:
    return {name: value for name, value in flags.items() if name not in names}
