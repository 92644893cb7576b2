"""One checkout, with its outbox and its child processes."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from msgspec.structs import replace

from turning_git.coordinator.messages.intake import MessageIntake
from turning_git.coordinator.messages.post import publish
from turning_git.coordinator.workspace.checks import CheckRunner, SetupFailed
from turning_git.coordinator.workspace.diffs import Diffs
from turning_git.coordinator.workspace.hook_scripts import scripts_in
from turning_git.coordinator.workspace.left_out import with_left_out
from turning_git.coordinator.writer.journal import Journal
from turning_git.gates.results import RuleResult
from turning_git.gates.runner import runs_commands
from turning_git.record.agents import Agent
from turning_git.record.events import (
    AttemptInterrupted,
    AttemptRecorded,
    BranchMerged,
    Change,
    CodeEvent,
    EditsApproved,
    Joined,
    MergeEvent,
)
from turning_git.record.format import layout
from turning_git.record.groups import MemberState
from turning_git.record.items import Item
from turning_git.record.mode import Publication
from turning_git.record.rules import Rule
from turning_git.store.checkouts.agent_settings.obeyed import ObeyedSettings
from turning_git.store.checkouts.agent_settings.swap import SettingsSwap
from turning_git.store.checkouts.left_out import Unshown
from turning_git.store.checkouts.repair import Repairs
from turning_git.store.checkouts.snapshots import Snapshot
from turning_git.store.checkouts.submodules import fetch_submodules
from turning_git.store.checkouts.users_checkout import UsersCheckout
from turning_git.store.checkouts.worktree import Worktree
from turning_git.store.objects.trees import differences
from turning_git.system.processes.background import in_background
from turning_git.views.text import one_line

C = TypeVar("C", bound=CodeEvent)
T = TypeVar("T")

_FILES_IN_EVENT = 40


@dataclass(frozen=True)
class Inspection:
    """The worktree as somebody left it."""

    snapshot: Snapshot
    repairs: Repairs
    unshown: tuple[Unshown, ...] = ()


class Workspace:
    is_apart = False
    """Whether edits made here stay out of the code until their item passes."""

    def __init__(
        self,
        journal: Journal,
        worktree: Worktree,
        runner: CheckRunner,
        users_checkout: UsersCheckout | None = None,
        member: MemberState | None = None,
    ) -> None:
        """Jobs share one `users_checkout`, so that each change to it is reported once."""
        self.journal, self.state = journal, member or journal.state
        self.worktree = worktree
        self.runner = runner
        self._diffs = Diffs(journal.log.objects, runner.redactor)
        self.intake = MessageIntake(
            journal, worktree.path, runner.redactor, worktree.info.included, member
        )
        self.users_checkout = users_checkout or UsersCheckout(
            journal.refs, worktree.info.included, self.state.mode.export
        )
        self.item_results: dict[tuple[str, str], RuleResult] = {}
        """The last results of the rules with `scope: item`, by rule and tree."""
        self._obey(self.state.base.tree)

    @property
    def code(self) -> str:
        """The recorded code that the edits here are on top of."""
        return self.state.code

    @property
    def work(self) -> str:
        """The commit of that code."""
        return self.state.work

    def _obey(self, base: str) -> None:
        self._settings = ObeyedSettings(self.worktree, base, scripts_in)
        self._swap = SettingsSwap(self.worktree, self._settings)

    def take_in(self, *, patient: bool = False) -> None:
        self.intake.take_in(patient=patient, cut_off=self.runner.supervisor.cut_off)

    async def run_agent(self, agent: Agent, generate: Callable[[], T]) -> T:
        """Until the next `inspect`, the agent programs' settings here are the base's."""
        if agent.has_tools:
            self.users_checkout.begin_turn(self.state.seq)
            for note in self._swap.put_obeyed_in_place(self.code, may_edit=agent.access != "read"):
                self.journal.reporter.warn(note)
        return await in_background(self.runner.supervisor, generate)

    def inspect(self) -> Inspection:
        """Repair whatever was disturbed, then take the files as they stand."""
        journal = self.journal
        journal.flush()  # or the branches would seem to have been moved
        look_ahead = self.users_checkout.look_ahead if self.state.in_flight else None
        with self.worktree.repairer.repairing(journal.state.work, journal.tags) as repairs:
            repairs.notes += self._swap.put_back()
            repairs.notes += self.worktree.reveal_hidden_files()
            snapshot = self.worktree.snapshot(look_ahead)
            unshown = self.worktree.unshown(self.work, snapshot.tree)
        if journal.run_directory and journal.run_directory.is_disturbed():
            journal.restore_run_directory()
        for note in repairs.notes:
            journal.reporter.warn(note)
        if self.state.member:  # the repairs are those of the run's own worktree
            repairs.folded, repairs.merged = [], None
        return Inspection(snapshot, repairs, unshown)

    def changed_settings(self, code: str, files: str) -> list[str]:
        """The agent programs' settings that differ from the base's, whether or not in the code."""
        state = self.state
        paths = self.runner.redactor.within(self._settings.changed(code, files))
        if state.mode.has_items and not state.mode.holds_edits:
            return sorted({*paths, *state.agent_settings})  # some may be in another job's checkout
        return paths

    def has_unrecorded_settings(self, files: str) -> bool:
        """Whether ignored ones have changed since the last event, as no snapshot would show."""
        state = self.state
        news = set(self.changed_settings(files, files)[:_FILES_IN_EVENT]) ^ {*state.agent_settings}
        return bool(news and news.difference(self.changed_paths(state.base.tree, files)))

    def changed_paths(self, old: str, new: str) -> list[str]:
        return [change.path for change in differences(self.journal.log.objects, old, new)]

    def record_files(
        self, event: C, found: Inspection, kept: str, attachments: Mapping[str, bytes] | None = None
    ) -> C:
        """Commit an event with `kept` as the code. Whatever else was found goes into a patch."""
        journal, state = self.journal, self.state
        on_disk = found.snapshot.tree
        redacted = self.runner.redactor.within
        # A merge brings code that is not on disk yet. A branch's is a commit even without any.
        is_merge, is_branch = (
            isinstance(event, MergeEvent | Joined | EditsApproved),
            isinstance(event, BranchMerged),
        )
        base = event.base if isinstance(event, BranchMerged) and event.base else state.base
        if base != state.base:
            self._obey(base.tree)
        changed = self.changed_paths(state.code, kept)
        start = self.code if is_merge or not changed else kept
        dropped = self.changed_paths(start, on_disk)
        files, folded = tuple(changed[:_FILES_IN_EVENT]), tuple(found.repairs.folded)
        details: dict[str, Any] = {
            "change": Change(kept, files, len(changed), folded) if changed or is_branch else None,
            "set_aside": tuple(dropped[:_FILES_IN_EVENT]),
            "unrecorded": found.snapshot.unrecorded,
            "notes": tuple(found.repairs.notes),
            "merged": found.repairs.merged if kept == on_disk else None,
            "agent_settings": tuple(self.changed_settings(kept, on_disk)[:_FILES_IN_EVENT]),
        }
        event = replace(event, seq=state.seq + 1, **redacted(details))
        patch = {layout.patch(event): self.worktree.patch(start, on_disk)} if dropped else {}
        if state.mode.keeps_sessions and (olds := self._diffs_due(event, base.tree, kept)):
            patch |= self._diffs.files_for(base.tree, olds, kept)
        if event.change and state.member:
            patch[layout.member_work(event.seq)] = self.worktree.patch(state.code, kept)
        event, more = with_left_out(
            event, found.unshown, journal, self.worktree, self.runner.redactor
        )
        for path in set(event.unrecorded) - set(state.unrecorded):
            journal.reporter.warn(f"not recorded, and still on disk: {path}")
        self.worktree.expect(event.seq, state.code, on_disk, setting_aside=bool(dropped))
        event = journal.add(event, {**(attachments or {}), **patch, **more})
        follow_ups = (
            state.mode.follow_ups(state, event)
            if isinstance(event, AttemptRecorded | Joined)
            else ()
        )
        for follow_up in follow_ups:
            if isinstance(follow_up, Publication):
                sender, turn = follow_up.sender, state.current_turn
                publish(journal, sender, turn, follow_up.name, follow_up.data)
            else:
                journal.add(follow_up)
        journal.flush()
        self.settle()
        if isinstance(event, AttemptRecorded | AttemptInterrupted):
            self._record_checkout_change(event.turn)
        return event

    def _record_checkout_change(self, turn: int) -> None:
        """In an event of its own, so that the attempt's need not wait for git to look."""
        if change := self.users_checkout.changes_in(turn):
            self.journal.record(self.runner.redactor.within(change))

    def settle(self) -> None:
        """Make the files, and HEAD, those of the recorded code."""
        self.worktree.follow(self.state.work)
        self.worktree.settle(self.state.seq, self.state.code)

    def _diffs_due(self, event: CodeEvent, base: str, kept: str) -> dict[str, str]:
        state, olds = self.state, {}
        if event.change:
            olds[layout.whole_change(state.member)] = base
        if event.change and not isinstance(event, BranchMerged):
            olds[layout.change(event.seq)] = state.code
        for member in state.group.members if state.group and isinstance(event, Joined) else ():
            if member.code != kept:
                olds[layout.change(event.seq, member.address)] = member.code
        return olds

    async def prepare_again(self, merged: str | None = None) -> None:
        """After a merge, which may have moved a submodule or changed what `setup` installs.

        `merged` is its tree, if that is not the recorded code yet.
        """
        state, worktree = self.state, self.worktree
        fetch_submodules(worktree.checkout)
        if self.runner.setup:
            self.journal.reporter.note(f"setting up: {one_line(self.runner.setup)}")
            commit = self.journal.log.scratch_commit(merged) if merged else state.work
            set_up = partial(self.runner.set_up, worktree.checkout, commit)
            try:
                with worktree.judging(state.seq, state.code, state.code, merged or state.code):
                    await in_background(self.runner.supervisor, set_up)
            except (
                SetupFailed
            ) as error:  # a conflict may have broken it, and can only be mended here
                self.journal.reporter.warn(str(error))

    async def check(
        self,
        rules: Sequence[Rule],
        *,
        files: str,
        judged: str,
        base: str | None = None,
        submission: str = "",
        item: Item | None = None,
    ) -> tuple[RuleResult, ...]:
        """Judge the tree `judged` here, where the tree `files` is, and leave that as it was."""
        if not rules:
            return ()
        state, worktree = self.state, self.worktree
        changed = self.changed_paths(base or state.base.tree, judged)
        disturbs = runs_commands(rules) or judged != files
        with worktree.judging(state.seq, state.code, files, judged) if disturbs else nullcontext():
            return await in_background(
                self.runner.supervisor,
                lambda: self.runner.check(rules, worktree.path, changed, submission, item),
            )
