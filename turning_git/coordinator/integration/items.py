"""Merging the edits of items that are worked on together into the code, one item at a time.

A merge that conflicts is never written to any checkout, so no marker can reach the code.
"""

import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.judge import judge
from turning_git.coordinator.attempt.results import Collected, Judged
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.integration.merge_in import shortened
from turning_git.coordinator.recovery import record_hand_edits
from turning_git.coordinator.verdict.item_edits import next_second
from turning_git.coordinator.workspace.item_workspace import ItemWorkspace
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.record.events import Conflict
from turning_git.record.rules import Check, Fact, Judgement
from turning_git.record.verdict import decide_with_own
from turning_git.store.checkouts.checkout import changed_ns
from turning_git.store.checkouts.snapshots import Snapshot
from turning_git.store.merges import merge

_CONFLICT_RULE = "merges-cleanly"
_EXPECTED = "edits that merge with those of the items that passed meanwhile"
_LEFT_OUT = "they conflict, so all of them were left out; make them again on the code as it now is"


@asynccontextmanager
async def turn_to_edit(context: RunContext, workspace: Workspace, turn: int) -> AsyncIterator[None]:
    """Around an attempt. After a conflict no other item merges, so that it cannot have another."""
    if not isinstance(workspace, ItemWorkspace):
        yield
        return
    feedback = context.state.progress_of(turn).feedback
    workspace.holds_others_back = feedback is not None and feedback.root_cause == _CONFLICT_RULE
    async with context.merging if workspace.holds_others_back else nullcontext():
        if workspace.work != context.state.work:
            workspace.settle()
        yield


async def judge_on_newest_code(attempt: Attempt, result: Collected | Judged) -> Judged:
    """Edits that pass are on top of the code as it is when this returns, and were judged there."""
    assert attempt.held
    context, workspace = attempt.held
    collected = result.collected if isinstance(result, Judged) else result
    has_edits = collected.offered != workspace.code and not collected.reply.failure
    if not (isinstance(workspace, ItemWorkspace) and has_edits):
        return await judge(attempt, result)
    judged = await _merge_and_judge(attempt, workspace, collected)
    if not _passes(judged):
        return judged
    async with nullcontext() if workspace.holds_others_back else context.merging:
        while _passes(judged):
            record_hand_edits(context.main)  # or the item's files would be written over them
            if workspace.code == context.state.code:
                break
            judged = await _merge_and_judge(attempt, workspace, judged.collected)
    return judged


def _passes(judged: Judged) -> bool:
    return judged.judgement.verdict in ("PASS", "UNCHECKED")


async def _merge_and_judge(
    attempt: Attempt, workspace: ItemWorkspace, collected: Collected
) -> Judged:
    code, work, found = attempt.state.code, attempt.state.work, collected.found
    assert found  # only a look at the files can have found edits
    merged = merge(workspace.journal.log, workspace.code, code, collected.offered, "this item")
    if merged.conflicts:
        return Judged(collected, _conflicting(workspace, merged.conflicts))
    paths = workspace.changed_paths(collected.offered, merged.tree)
    await _outdate(workspace.worktree.path / path for path in paths)
    workspace.move_onto(code, work, merged.tree)
    found = replace(found, snapshot=Snapshot(merged.tree, found.snapshot.unrecorded))
    return await judge(attempt, collected._replace(found=found, offered=merged.tree))


async def _outdate(files: Iterable[Path]) -> None:
    """A check's cache can take a file that is written twice in one second for unchanged."""
    second = int(time.time() - 0.02)  # the clock that dates files lags a little
    if any(file.is_file() and changed_ns(file) // 10**9 >= second for file in files):
        await next_second()


def _conflicting(workspace: Workspace, conflicts: tuple[Conflict, ...]) -> Judgement:
    facts = (
        Fact(conflict.path, _EXPECTED, _LEFT_OUT, output=conflict.hunks or conflict.why)
        for conflict in workspace.runner.redactor.within(shortened(conflicts))
    )
    return decide_with_own((), (), [Check(_CONFLICT_RULE, tuple(facts))])
