"""The workspaces of the second and further jobs, so that no item sees another's files."""

import threading

from turning_git.coordinator.messages.intake import MessageIntake
from turning_git.coordinator.workspace.checks import CheckRunner
from turning_git.coordinator.workspace.item_workspace import ItemWorkspace
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.gates.runner import runs_commands
from turning_git.store.checkouts.info import WorktreeInfo, job_checkouts
from turning_git.store.checkouts.worktree import JobWorktree
from turning_git.system.processes.background import in_background
from turning_git.system.processes.orphan_guard import OrphanGuard


async def open_job_workspace(main: Workspace, guard: OrphanGuard, number: int) -> Workspace:
    journal, state, info = main.journal, main.state, main.worktree.info
    runner = CheckRunner(journal.refs, state.definition, guard, number)
    edits = state.mode.holds_edits or any(a.has_tools for a in state.definition.agents.values())
    if not (edits or runs_commands(r for r in state.definition.rules if r.when == "turn")):
        runner.redactor = main.runner.redactor
        return Workspace(journal, main.worktree, runner)  # nothing can write a file
    checkout = info.spare_checkout(journal.refs, f"job{number}")
    commit, code, over = state.work, state.code, threading.Event()

    def build() -> WorktreeInfo:
        try:
            checkout.create(commit)
            return info.holding(checkout, runner.prepare(checkout, commit))
        finally:
            over.set()

    try:
        built = await in_background(runner.supervisor, build)
    finally:
        over.wait()  # if we are interrupted, git must not be writing what is about to be deleted
    worktree = JobWorktree(main.worktree, checkout, built, commit)
    worktree.begin(state.seq, code)
    if state.mode.holds_edits:
        return ItemWorkspace(main, worktree, runner, code, commit)
    return Workspace(journal, worktree, runner, main.users_checkout)


def clear_job_workspaces(main: Workspace, jobs: list[Workspace]) -> None:
    """Those that a crash left behind too. Their messages are kept, and nothing else."""
    while jobs:
        jobs.pop().take_in()
    info, runner = main.worktree.info, main.runner
    for checkout in job_checkouts(main.journal.refs, info):
        intake = MessageIntake(main.journal, checkout.path, runner.redactor, info.included)
        intake.take_in(patient=False, cut_off=runner.supervisor.cut_off)
        checkout.delete()
