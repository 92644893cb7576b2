"""Telling a quest's broken check from a wrong answer, before it has spent every item's tries."""

from collections.abc import Sequence

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.gates.broken import ITEMS_WITH_ONE_CRASH, BrokenGate, crash_in, unstarted_scripts
from turning_git.gates.results import RuleResult
from turning_git.record.rules import Rule
from turning_git.store.objects.trees import Tree

_HINT = (
    "correct the rule and run `turning scan --update`, or commit the script that it runs and "
    "bring that in with `turning sync`"
)


def require_working_gate(attempt: Attempt, results: Sequence[RuleResult]) -> None:
    """Raises BrokenGate, which halts the run and uses no try. A rule that has passed is sound."""
    if not attempt.assignment.item:
        return
    for rule, result in zip(attempt.assignment.rules, results, strict=True):
        if rule.kind != "run" or not result.check.fired or rule.name in attempt.state.ever_passed:
            continue
        if cause := _cannot_start(attempt, rule, result) or _always_crashes(attempt, rule, result):
            raise BrokenGate(rule, cause, hint=_HINT)


def _cannot_start(attempt: Attempt, rule: Rule, result: RuleResult) -> str | None:
    quest, workspace = attempt.state.definition.quest, attempt.workspace
    assert quest
    found = Tree(workspace.journal.log.objects, attempt.progress.code_before)
    [command] = rule.args["run"]
    for script, cause in unstarted_scripts(command, result.output, str(workspace.worktree.path)):
        name = script.rpartition("/")[2]
        # The agent may have broken it, or be the one to write it.
        if not (quest.edits and (found.get(script) or name in quest.task + quest.manual)):
            return cause
    return None


def _always_crashes(attempt: Attempt, rule: Rule, result: RuleResult) -> str | None:
    """It raises the very same error, whatever the item."""
    said = crash_in(result.check) if result.detail == "command" else None
    if not (attempt.held and attempt.driver == "loop" and said):
        return None
    items = attempt.held[0].crashes.setdefault((rule.name, said), set())
    items.add(attempt.assignment.turn)
    if len(items) < ITEMS_WITH_ONE_CRASH:
        return None
    return f"it has never passed, and fails alike on {len(items)} items: {said}"
