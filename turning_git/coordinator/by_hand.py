"""A person's taking the turn of a group's member, from the run's own worktree."""

import shutil

from turning_git.coordinator.context import RunContext
from turning_git.coordinator.groups import join_if_finished, start_of_due_group
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.errors import Refused
from turning_git.record.events import Stop
from turning_git.record.groups import MemberState, open_members
from turning_git.store.merges import merge
from turning_git.views.text import listed


async def workspace_for(context: RunContext, address: str) -> Workspace:
    """If the agent is in a group, what was left in the run's worktree moves to its member's."""
    while started := start_of_due_group(context.state.seen_by(address)):
        context.journal.record(started)
    member, main = context.state.seen_by(address), context.main
    if not isinstance(member, MemberState):
        return main
    workspace = await context.members.open(member)
    _move_edits(main, workspace)
    outbox = workspace.intake.outbox.open_for(address)
    for path in main.intake.outbox.open_for(address).iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.copytree(path, outbox / path.name, symlinks=True, dirs_exist_ok=True)
            shutil.rmtree(path)
        else:
            path.replace(outbox / path.name)
    return workspace


async def join_finished_groups(context: RunContext) -> Stop | None:
    """From the inside out, since each join may finish the member that holds it."""
    for member in reversed(open_members(context.state)):
        if member.group and member.group.is_finished:
            workspace = await context.members.open(member)
            if stop := await join_if_finished(context, workspace, member.group):
                return stop
    group = context.state.group
    return await join_if_finished(context, context.main, group) if group else None


def _move_edits(main: Workspace, member: Workspace) -> None:
    log, edited = main.journal.log, main.inspect().snapshot.tree
    merged = merge(log, main.state.code, member.inspect().snapshot.tree, edited)
    if merged.paths:
        raise Refused(
            f"your edits to {listed(merged.paths)} conflict with what this member already has",
            hint=f"undo them here, make them in {member.worktree.path}, and submit again",
        )
    member.worktree.show(merged.tree)
    main.settle()
