"""The checkouts of the second and further jobs, so that no item sees another's files."""

import threading
from dataclasses import replace

from turning_git.coordinator.messages.intake import MessageIntake
from turning_git.coordinator.workspace.workspace import Desk
from turning_git.gates.runner import runs_commands
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.info import WorktreeInfo, job_checkouts
from turning_git.store.checkouts.job_worktree import JobWorktree


async def open_side_desk(desk: Desk, number: int) -> Desk:
    definition, main = desk.state.definition, desk.worktree
    has_tools = any(agent.has_tools for agent in definition.agents.values())
    if not (has_tools or runs_commands(r for r in definition.rules if r.when == "turn")):
        return replace(desk, intake=_intake(desk, main.checkout))  # nothing can write a file
    checkout = main.info.spare_checkout(desk.journal.refs, f"job{number}")
    commit, over = desk.state.work, threading.Event()

    def build() -> WorktreeInfo:
        try:
            checkout.create(commit)
            included = desk.runner.add_extra_files(checkout)
            desk.runner.set_up(checkout, commit)
            return main.info.holding(checkout, included)
        finally:
            over.set()

    try:
        worktree = JobWorktree(main, checkout, await desk.in_background(build), commit)
    finally:
        over.wait()  # if we are interrupted, git must not be writing what is about to be deleted
    worktree.begin(desk.state.seq, desk.state.code)
    desk.side_desks.append(replace(desk, worktree=worktree, intake=_intake(desk, checkout)))
    return desk.side_desks[-1]


def clear_side_desks(desk: Desk) -> None:
    """Those that a crash left behind too. Their messages are kept, and nothing else."""
    while desk.side_desks:
        desk.side_desks.pop().take_in()
    for checkout in job_checkouts(desk.journal.refs, desk.worktree.info):
        _intake(desk, checkout).take_in(patient=False, cut_off=desk.runner.supervisor.cut_off)
        checkout.delete()


def _intake(desk: Desk, checkout: Checkout) -> MessageIntake:
    return MessageIntake(
        desk.journal, checkout.path, desk.runner.redactor, desk.worktree.info.included
    )
