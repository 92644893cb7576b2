"""The third step: running the gate on what was generated."""

from collections.abc import Callable
from functools import cache

from msgspec.structs import replace

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.broken_gate import require_working_gate
from turning_git.coordinator.attempt.results import Collected, Judged
from turning_git.coordinator.verdict.acceptance import judge_after_turn
from turning_git.coordinator.verdict.item_edits import ItemEdits
from turning_git.coordinator.verdict.judged_tree import JudgedTree
from turning_git.coordinator.verdict.markers import markers_between
from turning_git.coordinator.verdict.rule_runs import rule_key
from turning_git.gates.comparison.compare import RuleRun, compare
from turning_git.gates.results import RuleResult
from turning_git.gates.scene import CannotRun
from turning_git.record.format import layout
from turning_git.record.rules import Check, Judgement, Rule
from turning_git.record.verdict import decide_with_own
from turning_git.store.objects.trees import Tree


async def judge(attempt: Attempt, result: Collected | Judged) -> Judged:
    collected = result.collected if isinstance(result, Judged) else result
    if collected.reply.failure:
        return Judged(collected, Judgement("ERROR"))
    state, assignment, code = attempt.state, attempt.assignment, collected.offered
    workspace, files = attempt.workspace, collected.found.snapshot.tree if collected.found else code
    is_new = state.mode.checks_every_change and code != state.accepted_code
    try:
        checks = await _checks(attempt, code, files, collected.reply.text)
        acceptance = await judge_after_turn(JudgedTree(workspace, code, files)) if is_new else None
    except CannotRun as fault:
        return Judged(collected, Judgement("ERROR"), gate_fault=fault)
    checks += _ratchets(attempt, code, acceptance or state.acceptance)
    examined = state.mode.examine(state, assignment.turn, _reader(attempt, code))
    own = list(examined.checks)
    if state.mode.holds_edits:
        own += markers_between(workspace.journal.log.objects, attempt.progress.code_before, code)
    judgement = decide_with_own(state.definition.rules, checks, own)
    part = examined.part if judgement.verdict != "FAIL" else ()
    has_news = acceptance and (acceptance.checks or state.acceptance.checks)
    return Judged(collected, judgement, acceptance if has_news else None, part)


async def _checks(attempt: Attempt, code: str, files: str, reply: str) -> list[Check]:
    workspace, rules, item = attempt.workspace, attempt.assignment.rules, attempt.assignment.item
    before = attempt.progress.code_before
    edits = ItemEdits(workspace, item, before=before, after=code, files=files) if item else None
    results = await (
        edits.results(rules, reply)
        if edits
        else workspace.check(rules, files=files, judged=code, submission=reply)
    )
    require_working_gate(attempt, results)
    checks = []
    for rule, result in zip(rules, results, strict=True):
        run = RuleRun(result, _log_file(attempt, rule, result))
        check = compare(rule, None, [run])
        if edits and rule.item_scope:
            check = replace(check, facts=check.facts + await edits.new_faults(rule, run, reply))
        if check.fired and run.log:
            workspace.journal.attached[run.log] = result.output.encode()
        checks.append(check)
    return checks


def _log_file(attempt: Attempt, rule: Rule, result: RuleResult) -> str:
    """Where the rule's output goes if it fires. Nowhere, for an agent that could not read it."""
    assignment = attempt.assignment
    if not (result.output.strip() and assignment.agent.has_tools):
        return ""
    name = f"{rule_key(rule)}.log.txt"
    return layout.try_file(assignment.address, assignment.turn, attempt.progress.tries + 1, name)


def _reader(attempt: Attempt, tree: str) -> Callable[[str], str | None]:
    def read(path: str) -> str | None:
        data = Tree(attempt.workspace.journal.log.objects, tree).read(path)
        return None if data is None else data.decode("utf-8-sig", errors="replace")

    return cache(read)


def _ratchets(attempt: Attempt, code: str, acceptance: Judgement) -> list[Check]:
    """The acceptance rules that have passed before, and so bind a turn that changes code."""
    state = attempt.state
    if not state.mode.checks_every_change or code == attempt.progress.code_before:
        return []
    binding = {rule.name for rule in state.definition.rules if rule.no_regress} & state.ever_passed
    return [check for check in acceptance.checks if check.rule in binding]
