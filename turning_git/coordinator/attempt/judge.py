"""The third step: running the gate on what was generated."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.workspace.workspace import Desk
from turning_git.gates.runner import runs_commands
from turning_git.gates.scene import CannotRun
from turning_git.record.agents import Failure
from turning_git.record.rules import Check, Rule
from turning_git.record.verdict import decide, decide_with_own
from turning_git.store.objects.trees import Tree


async def judge(attempt: Attempt) -> None:
    if attempt.reply.failure:
        return
    assert attempt.found
    desk, state, code = attempt.desk, attempt.state, attempt.offered
    definition, own_rules = state.definition, attempt.assignment.rules
    is_new = desk.mode.checks_every_change and code != state.accepted_code
    criteria = definition.acceptance_rules if is_new else ()
    try:
        checks = await check_in_worktree(
            desk,
            (*own_rules, *criteria),
            files=attempt.found.snapshot.tree,
            judged=code,
            submission=attempt.reply.text,
            item=attempt.assignment.item.fields if attempt.assignment.item else None,
        )
    except CannotRun as error:
        attempt.reply = replace(attempt.reply, failure=Failure("gate", f"{error}\n{error.hint}"))
        return
    own = checks[: len(own_rules)]
    if criteria:
        attempt.acceptance = decide(definition.rules, checks[len(own_rules) :])
    examined = desk.mode.examine(state, attempt.assignment.turn, _reader(desk, code))
    attempt.judgement = decide_with_own(
        definition.rules, (*own, *_ratchets(attempt)), examined.checks
    )
    attempt.part = examined.part if attempt.judgement.verdict != "FAIL" else ()


def _reader(desk: Desk, tree: str) -> Callable[[str], str | None]:
    def read(path: str) -> str | None:
        data = Tree(desk.journal.log.objects, tree).read(path)
        return None if data is None else data.decode("utf-8-sig", errors="replace")

    return cache(read)


async def check_in_worktree(
    desk: Desk,
    rules: Sequence[Rule],
    *,
    files: str,
    judged: str,
    submission: str = "",
    item: Mapping[str, object] | None = None,
) -> tuple[Check, ...]:
    """Judge the tree `judged` in a worktree that holds `files`, and leave it as it was."""
    if not rules:
        return ()
    state, worktree = desk.state, desk.worktree
    changed = desk.changed_paths(state.started.tree, judged)
    disturbs = runs_commands(rules) or judged != files
    with worktree.judging(state.seq, state.code, files, judged) if disturbs else nullcontext():
        return await desk.in_background(
            lambda: desk.runner.check(rules, worktree.path, changed, submission, item)
        )


def _ratchets(attempt: Attempt) -> list[Check]:
    """The acceptance rules that have passed before, and so bind a turn that changes code."""
    state = attempt.state
    if not attempt.desk.mode.checks_every_change or attempt.offered == attempt.progress.code_before:
        return []
    binding = {rule.name for rule in state.definition.rules if rule.no_regress} & state.ever_passed
    return [c for c in (attempt.acceptance or state.acceptance).checks if c.rule in binding]
