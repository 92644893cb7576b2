"""Taking one task as far as it will go. Each step can be taken again, so a kill repeats nothing."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from turning_git.commands.amend import amend_gate
from turning_git.commands.land import Lander, LandOptions
from turning_git.commands.resume import drive, driving
from turning_git.commands.revise import add_revision, failure_after_merge
from turning_git.commands.start.create import create
from turning_git.commands.start.definition import define
from turning_git.commands.start.options import Options, budget_with, with_directory
from turning_git.commands.sync import sync_to
from turning_git.commands.tasks.budget import Amounts, spent_by, with_share
from turning_git.commands.tasks.landed_results import LandedResults
from turning_git.commands.tasks.standing import (
    Standing,
    changed_flags,
    fails_since_merge,
    is_approved,
)
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.integration.ancestry import Ancestry
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.writer.lock import open_journal, take_lock
from turning_git.errors import Interrupted, Refused
from turning_git.gates.parser.gate_file import rules_from_flags
from turning_git.record.definition import Budget
from turning_git.record.events import LimitsChanged, RunLanded
from turning_git.record.format.task_trailer import TaskTrailer
from turning_git.store.checkouts.ahead import CheckoutAhead
from turning_git.store.checkouts.info import AHEAD
from turning_git.store.repository import RunRefs
from turning_git.store.task_branch import TaskBranch
from turning_git.system.settings import load_settings
from turning_git.views.account import landing_message

_MEND = (
    "Other work has landed on the branch since this task began, and has been merged into the code. "
    "Make the checks pass again, and keep both that work and yours."
)


@dataclass
class Shared:
    """What all the jobs of a plan have in common."""

    branch: TaskBranch
    landing: threading.Lock = field(default_factory=threading.Lock)
    """Held from the merge to the landing, so that no task has to resolve a conflict twice."""
    last_results: LandedResults | None = None
    interrupted: threading.Event = field(default_factory=threading.Event)


class Job:
    def __init__(
        self, standing: Standing, share: Amounts, shared: Shared, reporter: Reporter
    ) -> None:
        self._standing, self._task = standing, standing.task
        self._shared, self._branch, self._reporter = shared, shared.branch, reporter
        spent = spent_by([standing.run.state] if standing.run else [])
        self._budget = with_share(budget_with(Budget(), self._task.options), spent, share)
        self._ahead: CheckoutAhead | None = None
        self.is_driving = False
        """If so, it can stop in good order, and is worth waiting for."""

    def work(self) -> None:
        run = self._standing.run
        if run and self._standing.landed:
            return self._record_landing(run.refs, self._standing.landed, run.state.work)
        refs = run.refs if run else self._start()
        if run and not run.state.landed and (flags := changed_flags(self._task, run.state)):
            amended = {flag: getattr(self._task.options, flag) for flag in flags}
            amend_gate(
                refs, Options(task=self._task.record, **amended), self._reporter, trust=False
            )
        self.is_driving = True
        try:
            return self._complete_and_land(refs)
        finally:
            if self._ahead:
                self._ahead.close()
            self.is_driving = False

    def _complete_and_land(self, refs: RunRefs) -> None:
        with self._driving(refs) as context:
            drive(context)
            self._mend(context)
            if not _may_land(context):
                return
            if self._shared.landing.locked() or self._branch.tip != context.state.base.head:
                self._check_out_ahead(context)  # for the merged code
        if self._ahead:
            self._ahead.wait()  # here it holds no other task up
        with self._shared.landing, self._driving(refs) as context:
            context.main.runner.ahead = self._ahead
            self._land(context)

    def _check_out_ahead(self, context: RunContext) -> None:
        main, definition = context.main, context.state.definition
        if definition.judge == "checkout" and definition.acceptance_rules:
            checkout = main.worktree.info.spare_checkout(context.journal.refs, AHEAD)
            self._ahead = CheckoutAhead(checkout)
            self._ahead.begin(context.state.work)

    def _start(self) -> RunRefs:
        repository, task, budget = self._branch.repository, self._task, self._budget
        if earlier := self._standing.runs:
            self._reporter.note(f"it was edited, so it starts anew; {earlier[0].name} is kept")
        options = replace(
            task.options,
            base=self._branch.ref,
            task=task.record,
            max_usd=budget.usd,
            max_tokens=budget.tokens,
            max_minutes=budget.minutes,
        )
        options = with_directory(options, Path.cwd(), repository, self._reporter)
        settings = load_settings(repository.checkout)
        definition = define(task.expression, options, settings, repository.checkout)
        return create(repository, definition, options, settings, self._reporter, stem=task.run_stem)

    @contextmanager
    def _driving(self, refs: RunRefs) -> Iterator[RunContext]:
        self._stop_if_interrupted()
        with driving(refs, self._reporter, trust=False) as context:
            context.interrupted, before = self._shared.interrupted, context.state.budget
            budget = structs.replace(self._budget, turns=max(self._budget.turns, before.turns))
            if budget != before:
                context.journal.record(LimitsChanged(budget=budget))
            yield context

    def _stop_if_interrupted(self) -> None:
        if self._shared.interrupted.is_set():
            raise Interrupted("interrupted", hint="nothing recorded is lost")

    def _mend(self, context: RunContext) -> None:
        """Work that passed alone and fails with the others' gets one revision."""
        if fails_since_merge(state := context.state) and state.ending:
            add_revision(context, _MEND, [failure_after_merge(self._branch.name, state.ending)])
            drive(context)

    def _land(self, context: RunContext) -> None:
        state, branch, tip = context.state, self._branch, self._branch.tip
        if tip is None:
            raise Refused(f"the branch {branch.name} is gone", hint="run the same command again")
        ancestry = Ancestry(context.journal)
        if _may_land(context):
            known = self._shared.last_results
            if known and tip != state.base.head and known.tree == ancestry.code_of(tip):
                known.hand_to(context.journal)
            sync_to(context, branch.name, tip)
            self._mend(context)
        self._stop_if_interrupted()
        if not _may_land(context):
            return
        branch.require_not_checked_out()
        shared = ancestry.last_shared(tip)
        digest = (state.definition.task or self._task.record).digest
        trailer = TaskTrailer(self._task.id, digest, state.run, state.work[:12])
        message = f"{landing_message(state, shared.seq if shared else 0)}\n{trailer.line}\n"
        taken = [rule.name for rule in state.definition.rules]
        plans = rules_from_flags(self._task.plans_checks, (), taken)
        options = LandOptions(
            message=message,
            branch=branch.name,
            update=True,
            branch_rules=tuple(structs.replace(rule, tolerate_base=True) for rule in plans),
            approves=False,
        )
        Lander(context.journal, context.main.runner, options).land()
        self._shared.last_results = LandedResults.of(context.journal)

    def _record_landing(self, refs: RunRefs, commit: str, work: str) -> None:
        with open_journal(take_lock(refs), self._reporter) as journal:
            journal.record(RunLanded(branch=self._branch.name, commit=commit, work=work))


def _may_land(context: RunContext) -> bool:
    state, journal = context.state, context.journal
    return state.status == "completed" or is_approved(state, lambda: journal.history.events())
