"""Judging one item by its own edits, where the code also holds those of the items before it."""

import asyncio
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from turning_git.coordinator.verdict.rule_runs import rule_key
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.gates.comparison.compare import RuleRun, compare, failed_in
from turning_git.gates.item_fields.values import placeholders_in
from turning_git.gates.results import RuleResult
from turning_git.record.items import Item
from turning_git.record.rules import Fact, Rule


class ItemEdits:
    """What one item made of the tree `before`, in a workspace whose files are the tree `files`."""

    def __init__(
        self, workspace: Workspace, item: Item, *, before: str, after: str, files: str
    ) -> None:
        self._workspace, self._item = workspace, item
        self._before, self._after, self._files = before, after, files

    async def results(self, rules: Sequence[Rule], submission: str) -> list[RuleResult]:
        """One for each rule, in order. Raises CannotRun."""
        check = partial(
            self._workspace.check,
            files=self._files,
            judged=self._after,
            submission=submission,
            item=self._item,
        )
        # Otherwise `only: {{ item.path }}` would fire for the file of every earlier item.
        own = [rule for rule in rules if rule.kind != "run" and placeholders_in(rule)]
        others = [rule for rule in rules if rule not in own]
        results = [*await check(own, base=self._before), *await check(others)]
        by_name = dict(zip((rule.name for rule in own + others), results, strict=True))
        return [by_name[rule.name] for rule in rules]

    async def new_faults(self, rule: Rule, run: RuleRun, submission: str) -> tuple[Fact, ...]:
        """For `scope: item`, what the edits broke outside the item's file. Raises CannotRun."""
        now, known, key = run.result, self._workspace.item_results, rule_key(rule)
        for stale in [each for each in known if each[1] not in (self._before, self._after)]:
            del known[stale]
        known[key, self._after] = replace(now, output="")
        if now.check.exit_code == 0 and "report" not in rule.args:
            return ()  # whatever it found are warnings
        elsewhere = failed_in(now) - {fact.test for fact in now.check.facts}
        # Another item's run on that code can show that a fault is old. It cannot show that one
        # is new, since a command may look at other things for each item.
        earlier = known.get((key, self._before))
        if not elsewhere or (earlier and elsewhere <= failed_in(earlier)):
            return ()
        earlier = known[key, self._before] = await self._run_before(rule, submission)
        if elsewhere <= failed_in(earlier):
            return ()
        own = {name: now.tests[name] for name in failed_in(now) - elsewhere}
        base = replace(earlier, tests={**earlier.tests, **own})
        return compare(replace(rule, tolerate_base=True), base, [run]).facts

    async def _run_before(self, rule: Rule, submission: str) -> RuleResult:
        """A cache such as mypy's takes a file for unchanged if its size and its second are."""
        workspace = self._workspace
        await next_second()
        [result] = await workspace.check(
            [rule], files=self._files, judged=self._before, submission=submission, item=self._item
        )
        await next_second()
        for path in workspace.changed_paths(self._before, self._files):
            with suppress(OSError):
                os.utime(workspace.worktree.path / path, follow_symlinks=False)
        return result


async def next_second() -> None:
    await asyncio.sleep(1.02 - time.time() % 1)  # the clock that dates files lags a little
