"""The third step: running the gate on what was generated."""

from collections.abc import Callable
from functools import cache

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.results import Collected, Judged
from turning_git.gates.scene import CannotRun
from turning_git.record.rules import Check, Judgement
from turning_git.record.verdict import decide, decide_with_own
from turning_git.store.objects.trees import Tree


async def judge(attempt: Attempt, result: Collected | Judged) -> Judged:
    collected = result.collected if isinstance(result, Judged) else result
    if collected.reply.failure:
        return Judged(collected, Judgement("ERROR"))
    state, assignment, code = attempt.state, attempt.assignment, collected.offered
    definition, own_rules = state.definition, assignment.rules
    is_new = state.mode.checks_every_change and code != state.accepted_code
    criteria = definition.acceptance_rules if is_new else ()
    try:
        checks = await attempt.workspace.check(
            (*own_rules, *criteria),
            files=collected.found.snapshot.tree,
            judged=code,
            submission=collected.reply.text,
            item=assignment.item.fields if assignment.item else None,
        )
    except CannotRun as fault:
        return Judged(collected, Judgement("ERROR"), gate_fault=fault)
    acceptance = decide(definition.rules, checks[len(own_rules) :]) if criteria else None
    own = (*checks[: len(own_rules)], *_ratchets(attempt, code, acceptance or state.acceptance))
    examined = state.mode.examine(state, assignment.turn, _reader(attempt, code))
    judgement = decide_with_own(definition.rules, own, examined.checks)
    part = examined.part if judgement.verdict != "FAIL" else ()
    return Judged(collected, judgement, acceptance, part)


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
