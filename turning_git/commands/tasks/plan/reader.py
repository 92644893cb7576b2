"""A whole plan, checked, with its tasks in the order in which they can start."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush

from turning_git.commands.tasks.plan.blocks import Setting, blocks_in, front_matter
from turning_git.commands.tasks.plan.settings import AFTER, require_known
from turning_git.commands.tasks.plan.tasks import WrittenTask, key_for, tasks_in
from turning_git.errors import TurningError, nearest
from turning_git.gates.parser.outline import Malformed
from turning_git.system.yaml_text import YamlError

_LONGEST_NAME = 200
_NOTHING = ("", "none", "nothing")


@dataclass(frozen=True)
class PlannedTask:
    name: str
    line: int
    text: str
    after: tuple[str, ...]
    settings: tuple[Setting, ...]


@dataclass(frozen=True)
class Plan:
    defaults: Sequence[Setting]
    notes: str
    """What it says outside its tasks."""
    tasks: Sequence[PlannedTask]
    """Each comes after those that it depends on, and otherwise as written. None is ticked."""


def parse_plan(
    text: str, source: str, plan_keys: Collection[str], task_keys: Collection[str]
) -> Plan:
    # Text that is copied from a web page has no-break spaces, which Markdown takes for letters.
    text = unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")
    lines = [line.rstrip() for line in re.split(r"\r\n?|\n", text)]
    with located_in(source):
        defaults, start = front_matter(lines)
        for setting in defaults:
            require_known(setting, plan_keys)
        written, notes = tasks_in(list(blocks_in(lines, start)), lines, {AFTER, *task_keys})
        if not written:
            hint = "begin each task with a heading such as `## parser`, or with `- [ ] `"
            raise TurningError(f"{source} has no tasks", hint=hint)
        named = _by_name(written)
        tasks = [_planned(task, named) for task in written if not task.is_ticked]
        return Plan(defaults, notes, _in_order(tasks, named))


@contextmanager
def located_in(source: str) -> Iterator[None]:
    try:
        yield
    except Malformed as error:
        raise TurningError(f"{source}, line {error.line + 1}: {error}", hint=error.hint) from None
    except YamlError as error:
        raise TurningError(f"{source}, {error}", hint=error.hint) from None


def _by_name(tasks: Sequence[WrittenTask]) -> dict[str, WrittenTask]:
    named: dict[str, WrittenTask] = {}
    for task in tasks:
        if not key_for(task.name) or len(task.name) > _LONGEST_NAME:
            hint = "give it a short one, as in `## parser`, and put the rest below"
            raise Malformed(task.line, "this task has no usable name", hint=hint)
        if (first := named.setdefault(key_for(task.name), task)) is not task:
            message = f"there is already a task named {first.name!r}, on line {first.line + 1}"
            raise Malformed(task.line, message, hint="rename one of them")
    return named


def _planned(task: WrittenTask, named: Mapping[str, WrittenTask]) -> PlannedTask:
    settings = tuple(setting for setting in task.settings if setting.key != AFTER)
    if not task.text and all(setting.key != "issue" for setting in settings):
        hint = "write that below its heading, or give it `- issue: N`"
        raise Malformed(task.line, f"the task {task.name!r} does not say what to do", hint=hint)
    needed = [each for s in task.settings if s.key == AFTER for each in _named_by(s, named)]
    after = tuple(dict.fromkeys(each.name for each in needed if not each.is_ticked))
    return PlannedTask(task.name, task.line, task.text, after, settings)


def _named_by(after: Setting, named: Mapping[str, WrittenTask]) -> Iterator[WrittenTask]:
    for value in after.values:
        names = [value] if key_for(value) in named else re.split(r"[,;\n]", value)
        for name in names:
            for part in [name] if key_for(name) in named else name.split(" and "):
                if task := named.get(key := key_for(part)):
                    yield task
                elif key not in _NOTHING:
                    hint = f"{nearest(key, named)}name tasks by their headings, with commas between"
                    raise Malformed(after.line, f"no task is named {part.strip()!r}", hint=hint)


def _in_order(tasks: Sequence[PlannedTask], named: Mapping[str, WrittenTask]) -> list[PlannedTask]:
    by_name = {task.name: task for task in tasks}
    graph = TopologicalSorter({task.name: task.after for task in tasks})
    try:
        graph.prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        line = next(s.line for s in named[key_for(cycle[0])].settings if s.key == AFTER)
        message = f"the tasks wait for each other: {' after '.join(cycle)}"
        raise Malformed(line, message, hint="take one of those out of its `after`") from None
    ready: list[tuple[int, str]] = []
    order = []
    while graph.is_active():
        for name in graph.get_ready():
            heappush(ready, (by_name[name].line, name))
        order.append(by_name[heappop(ready)[1]])
        graph.done(order[-1].name)
    return order
