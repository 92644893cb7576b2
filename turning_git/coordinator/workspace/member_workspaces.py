"""The workspaces of the members of groups. Each is kept between rounds, and so are its sessions."""

import threading
from pathlib import Path

from msgspec.structs import replace

from turning_git.coordinator.secrets import redactor_for
from turning_git.coordinator.workspace.checks import CheckRunner, SetupFailed
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.language.tree import Team, groups_in
from turning_git.record.groups import MemberState
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.info import WorktreeInfo, read_info, save_info
from turning_git.store.checkouts.worktree import MemberWorktree
from turning_git.system.processes.background import in_background
from turning_git.system.processes.orphan_guard import OrphanGuard


def member_numbers(team: Team) -> dict[str, int]:
    members = (member for group in groups_in(team) for member in group.members)
    return {member.address: number for number, member in enumerate(members, 2)}


def place_of(info: WorktreeInfo, team: Team, member: str) -> Path:
    return info.spare(f"member{member_numbers(team)[member]}")


class MemberWorkspaces:
    def __init__(self, main: Workspace, guard: OrphanGuard) -> None:
        self._main, self._guard = main, guard
        self._numbers = member_numbers(main.state.team)
        self._worktrees: dict[str, tuple[MemberWorktree, CheckRunner]] = {}
        self.in_use: dict[str, Workspace] = {}
        """By the address of each member that is not joined yet."""

    def _checkout_of(self, address: str) -> Checkout:
        purpose = f"member{self._numbers[address]}"
        return self._main.worktree.info.spare_checkout(self._main.journal.refs, purpose)

    def find(self, member: MemberState, died_ns: int | None = None) -> Workspace | None:
        """The one that this machine has, holding the member's code and any edits made to it."""
        if member.address in self.in_use:
            return self.in_use[member.address]
        checkout = self._checkout_of(member.address)
        if not checkout.path.is_dir():
            return None
        if member.address in self._worktrees:
            workspace = self._use(member)
            workspace.settle()
            return workspace
        info = read_info(checkout.private)
        if not (info and info.ready):
            return None
        runner = self._runner(member)
        runner.redactor = redactor_for(checkout.refs, info.included)
        worktree = self._take_up(member, checkout, info, runner)
        if not checkout.is_linked():
            checkout.link(member.work)
        worktree.catch_up(member.seq, member.code, died_ns)
        return self._use(member)

    async def open(self, member: MemberState) -> Workspace:
        if workspace := self.find(member):
            return workspace
        checkout, runner = self._checkout_of(member.address), self._runner(member)
        journal, commit, over = self._main.journal, member.work, threading.Event()
        faults: list[SetupFailed] = []

        def build() -> WorktreeInfo:
            try:
                checkout.create(commit)
                included = runner.add_extra_files(checkout)
                try:
                    runner.set_up(checkout, commit)
                except SetupFailed as error:
                    faults.append(error)
                return self._main.worktree.info.holding(checkout, included)
            finally:
                over.set()

        try:
            info = await in_background(runner.supervisor, build)
        finally:
            over.wait()  # if we are interrupted, git must not go on writing
        if faults and member.code == member.base.tree:
            raise faults[0]
        for fault in faults:  # the work may have broken it, and can only be mended here
            journal.reporter.warn(str(fault))
        worktree = self._take_up(member, checkout, info, runner)
        worktree.begin(member.seq, member.code)
        save_info(checkout, replace(worktree.info, ready=True))
        return self._use(member)

    def put_away(self, member: MemberState) -> None:
        """Once it is joined."""
        self.in_use.pop(member.address, None)

    def _runner(self, member: MemberState) -> CheckRunner:
        refs, number = self._main.journal.refs, self._numbers[member.address]
        return CheckRunner(refs, member.definition, self._guard, number)

    def _take_up(
        self, member: MemberState, checkout: Checkout, info: WorktreeInfo, runner: CheckRunner
    ) -> MemberWorktree:
        info = replace(info, worktree=str(checkout.path))
        worktree = MemberWorktree(self._main.worktree, checkout, info, member.work)
        self._worktrees[member.address] = worktree, runner
        return worktree

    def _use(self, member: MemberState) -> Workspace:
        main, (worktree, runner) = self._main, self._worktrees[member.address]
        workspace = Workspace(main.journal, worktree, runner, main.users_checkout, member)
        self.in_use[member.address] = workspace
        return workspace
