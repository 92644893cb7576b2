"""Driving a group: each member is a task on the one writer's thread, and then they are joined."""

from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.interpreter import run_attempt
from turning_git.coordinator.attempt.results import stop_in
from turning_git.coordinator.concurrency import together
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.integration.join import join
from turning_git.coordinator.workspace.checks import SetupFailed
from turning_git.coordinator.workspace.member_directory import update_run_directory
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.gates.scene import CannotRun
from turning_git.record.board import blocker_for_user
from turning_git.record.events import GroupStarted, RunHalted, Stop
from turning_git.record.groups import MemberState, OpenGroup, due_turns
from turning_git.record.state import State
from turning_git.views.subjects import title

DEFAULT_JOBS = 4


def start_of_due_group(state: State) -> GroupStarted | None:
    group, turn = state.due_group, state.due_turn
    return GroupStarted(group=group.address, turn=turn) if group and turn else None


async def work_in_group(context: RunContext, workspace: Workspace) -> Stop | None:
    """Until the group that is open or due here is joined, or no member of it can go on."""
    if started := start_of_due_group(workspace.state):
        context.journal.record(started)
    group = workspace.state.group
    assert group
    stops = await together(_work_as_member(context, member) for member in group.members)
    if stop := next(filter(None, stops), None):
        return stop
    return await join_if_finished(context, workspace, group)


async def join_if_finished(
    context: RunContext, workspace: Workspace, group: OpenGroup
) -> Stop | None:
    if not group.is_finished:
        return None
    try:
        for member in group.members:
            await context.members.open(member)
        await join(context, workspace, group)
    except (CannotRun, SetupFailed) as error:
        return _halt(context, group.node.address, error)
    return None


async def _work_as_member(context: RunContext, member: MemberState) -> Stop | None:
    """A member that must stop does so alone, and the others go on to their end."""
    try:
        async with context.throttle.job():
            workspace = await context.members.open(member)
    except SetupFailed as error:
        return _halt(context, member.address, error)
    stop = None
    while not (stop or member.is_finished) and _may_go_on(context, member):
        if member.group or member.due_group:
            stop = await work_in_group(context, workspace)
        else:
            stop = await _take_turn(context, workspace, member)
    return stop


async def _take_turn(context: RunContext, workspace: Workspace, member: MemberState) -> Stop | None:
    async with context.throttle.job():
        if not _may_go_on(context, member):  # it may have waited long
            return None
        update_run_directory(workspace)
        assignment = member.mode.assignment(member, member.current_turn)
        return stop_in(await run_attempt(Attempt(member, assignment, "loop", (context, workspace))))


def _may_go_on(context: RunContext, member: MemberState) -> bool:
    is_overspent = member.cap_reached and due_turns(member)
    return not (context.throttle.is_paused or blocker_for_user(member) or is_overspent)


def _halt(context: RunContext, address: str, error: CannotRun | SetupFailed) -> RunHalted:
    return RunHalted(
        reason="gate" if isinstance(error, CannotRun) else "setup",
        detail=f"for {title(context.state, address)}, {error}",
        hint=f"{error.hint}, then `turning resume`",
    )
