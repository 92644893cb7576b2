"""Telling a quest's broken check from a wrong answer, before it has spent every item's tries."""

import re
from collections.abc import Iterator, Sequence

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.gates import shell
from turning_git.gates.results import RuleResult
from turning_git.gates.scene import CannotRun
from turning_git.record.rules import Rule
from turning_git.store.objects.trees import Tree
from turning_git.views.text import one_line

_INTERPRETER = re.compile(r"(.*/)?(python[\d.]*|node|(ba|da|z)?sh|ruby|perl|php|Rscript)")
_LITERAL_PATH = re.compile(r"[\w./][\w./-]*")
_CANNOT_OPEN = (
    r"(?im)^.*(?:can(?:no|')t (?:open|find)[a-z ]* ['\"]?(?:.*/)?{script}(?![\w.])"
    r"|[ /]{script}: (?:not found|no such file|permission denied)|directory -- \S*{script}).*"
)
# The script's own line is the last frame, so the fault is not in an answer that it ran.
_CANNOT_LOAD = (
    r'{script}", line \d+(?:, in <module>)?\n(?:    .*\n)*'
    r"((?:Syntax|Indentation|Tab|ModuleNotFound|Import)Error: .*)"
)
_CRASH = re.compile(r"(?<!Assertion)Error\b|(?i:syntax error|usage:|no such file|: not found)")
_ITEMS_WITH_ONE_CRASH = 3
_HINT = (
    "correct the rule and run `turning scan --update`, or commit the script that it runs and "
    "bring that in with `turning sync`"
)


class BrokenGate(CannotRun):
    pass


def require_working_gate(attempt: Attempt, results: Sequence[RuleResult]) -> None:
    """Raises BrokenGate, which halts the run and uses no try. A rule that has passed is sound."""
    if not attempt.assignment.item:
        return
    for rule, result in zip(attempt.assignment.rules, results, strict=True):
        if rule.kind != "run" or not result.check.fired or rule.name in attempt.state.ever_passed:
            continue
        if cause := _cannot_start(attempt, rule, result) or _always_crashes(attempt, rule, result):
            raise BrokenGate(
                f"the rule {rule.name!r} is broken: {one_line(cause, 400)}", hint=_HINT
            )


def _cannot_start(attempt: Attempt, rule: Rule, result: RuleResult) -> str | None:
    quest = attempt.state.definition.quest
    assert quest
    found = Tree(attempt.workspace.journal.log.objects, attempt.progress.code_before)
    for script in _scripts(rule.args["run"][0]):
        name = script.rpartition("/")[2]
        if quest.edits and (found.get(script) or name in quest.task + quest.manual):
            continue  # the agent may have broken it, or be the one to write it
        if said := re.search(_CANNOT_OPEN.format(script=re.escape(name)), result.output):
            line = said[0].replace(f"{attempt.workspace.worktree.path}/", "")
            return line.replace(shell.NAME, "sh")
        if fault := re.search(_CANNOT_LOAD.format(script=re.escape(name)), result.output):
            return f"{script}: {fault[1]}"
    return None


def _scripts(command: str) -> Iterator[str]:
    """The files that a command runs, where it spells their names out."""
    for call in shell.calls(command):
        program, *arguments = call.words
        is_interpreted = _INTERPRETER.fullmatch(program) and arguments
        script = arguments[0] if is_interpreted else program if "/" in program else ""
        if _LITERAL_PATH.fullmatch(script):
            yield script.removeprefix("./")


def _always_crashes(attempt: Attempt, rule: Rule, result: RuleResult) -> str | None:
    """It raises the very same error, whatever the item."""
    said = "; ".join(f"{fact.where}: {fact.actual}" for fact in result.check.facts)
    is_crash = result.detail == "command" and _CRASH.search(said)
    if not (attempt.held and attempt.driver == "loop" and is_crash):
        return None
    items = attempt.held[0].crashes.setdefault((rule.name, said), set())
    items.add(attempt.assignment.turn)
    if len(items) < _ITEMS_WITH_ONE_CRASH:
        return None
    return f"it has never passed, and fails alike on {len(items)} items: {said}"
