"""Running the gate's rules on a tree, and remembering what came of each run.

The results are files of the record, named by the tree and the rule. So no rule need run twice in
the worktree on one tree, even after a crash, and a test that changes its mind is noticed.
"""

import hashlib
from collections.abc import MutableMapping, Sequence
from itertools import count, takewhile
from typing import Literal

import msgspec
from msgspec.structs import replace

from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.gates.comparison.compare import RuleRun
from turning_git.gates.results import RuleResult
from turning_git.record.definition import Definition, Sandbox
from turning_git.record.events import Base
from turning_git.record.format import layout
from turning_git.record.rules import Rule
from turning_git.store.log import Log
from turning_git.system.processes.background import in_background

Place = Literal["worktree", "checkout"]


class RecordedRuns:
    def __init__(
        self, log: Log, unrecorded: MutableMapping[str, bytes], sandbox: Sandbox | None
    ) -> None:
        """New files go into `unrecorded`, for an event to carry."""
        self._log, self._unrecorded, self._sandbox = log, unrecorded, sandbox

    def of(self, rule: Rule, tree: str, place: Place) -> list[RuleRun]:
        key = rule_key(rule, self._sandbox)
        paths = (f"{layout.rule_run(tree, key, place, n)}.json" for n in count(1))
        found = takewhile(bool, (self._unrecorded.get(p) or self._log.read(p) for p in paths))
        return [msgspec.json.decode(data, type=RuleRun) for data in found]

    def on_base(self, rule: Rule, tree: str) -> list[RuleRun]:
        """Empty for a run of format 1, which kept no results."""
        return [*self.of(rule, tree, "worktree"), *self.of(rule, tree, "checkout")]

    def add(
        self, rule: Rule, tree: str, place: Place, result: RuleResult, foreign: tuple[str, ...] = ()
    ) -> RuleRun:
        path = layout.rule_run(
            tree, rule_key(rule, self._sandbox), place, len(self.of(rule, tree, place)) + 1
        )
        log = f"{path}.txt" if result.check.fired and result.output.strip() else ""
        run = RuleRun(replace(result, output=""), log, foreign)
        self._unrecorded[f"{path}.json"] = msgspec.json.encode(run)
        if log:
            self._unrecorded[log] = result.output.encode()
        return run


class RuleRunner:
    """Runs rules for a workspace whose files are the tree `files`."""

    def __init__(
        self, workspace: Workspace, files: str, definition: Definition, base: Base | None = None
    ) -> None:
        journal = workspace.journal
        self.recorded = RecordedRuns(journal.log, journal.attached, definition.sandbox)
        self._workspace, self._files = workspace, files
        self._base = base or workspace.state.base

    async def run(self, rules: Sequence[Rule], tree: str, place: Place) -> None:
        """Raises CannotRun, and SetupFailed for a checkout."""
        if not rules:
            return
        workspace, state, runner = self._workspace, self._workspace.state, self._workspace.runner
        foreign: tuple[str, ...] = ()
        if place == "worktree":
            results = await workspace.check(
                rules, files=self._files, judged=tree, base=self._base.tree
            )
        else:
            known = {state.code: state.work, self._base.tree: self._base.commit}
            commit = known.get(tree) or workspace.journal.log.scratch_commit(
                tree, self._base.commit
            )
            workspace.journal.log.packs.write()
            path = workspace.worktree.info.spare("judge")
            purpose = f"{workspace.worktree.checkout.purpose}-judge" if state.member else "judge"
            changed = workspace.changed_paths(self._base.tree, tree)

            def in_checkout() -> tuple[tuple[RuleResult, ...], tuple[str, ...]]:
                with runner.fresh_checkout(path, commit, purpose) as folder:
                    results = runner.check(rules, folder, changed)
                    return results, runner.foreign_code(rules, folder)

            results, foreign = await in_background(runner.supervisor, in_checkout)
        for rule, result in zip(rules, results, strict=True):
            self.recorded.add(rule, tree, place, result, foreign)


def rule_key(rule: Rule, sandbox: Sandbox | None = None) -> str:
    """An amendment that changes what a rule does, or may do, has it start afresh."""
    parts = [rule.name, rule.kind, rule.args, *filter(None, [sandbox])]
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:10]
