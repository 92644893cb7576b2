"""`submit`: judge a result made by hand, with whatever is in the worktree and the outbox."""

import asyncio
from functools import partial

from turning_git.commands.next import next_assignment
from turning_git.coordinator.attempt.attempt import Attempt
from turning_git.coordinator.attempt.interpreter import run_attempt
from turning_git.coordinator.attempt.results import Recorded, StepResult, Stopped
from turning_git.coordinator.by_hand import join_finished_groups, workspace_for
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.event_loop import run_event_loop
from turning_git.coordinator.notify import notify
from turning_git.coordinator.orders.approve import require_code_as_shown
from turning_git.coordinator.recovery import open_context
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.verdict.finish import finish, stop_early
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.coordinator.writer.lock import open_journal, take_lock
from turning_git.errors import Refused, TurningError
from turning_git.gates.scene import CannotRun
from turning_git.store.repository import RunRefs
from turning_git.views.status.submission import Submitted


def submit(refs: RunRefs, text: str, reporter: Reporter, tree: str | None = None) -> Submitted:
    """`tree` is the code that the person was shown, if the result is to hold for no other."""
    if not text.strip():
        raise TurningError("the result is blank", hint="say what you did, on stdin or in a file")
    result: StepResult = None

    async def take_turn(context: RunContext, workspace: Workspace) -> None:
        nonlocal result
        state, held = context.state, (context, workspace)
        attempt = Attempt(workspace.state, next_assignment(state), "submit", held, text)
        result = await run_attempt(attempt)
        if isinstance(result, Stopped):
            context.record_stop(result.stop)
            result = result.recorded
        elif stop := await join_finished_groups(context):
            context.record_stop(stop)
        elif not (next(state.mode.upcoming(state), None) or state.put_aside):
            await finish(context)
        else:
            await stop_early(context)

    with open_journal(take_lock(refs), reporter) as journal:
        address = next_assignment(journal.state).address
        require_code_as_shown(journal, tree)
        with open_context(journal) as context:
            seq = journal.state.seq
            workspace = asyncio.run(workspace_for(context, address))
            before = workspace.state.acceptance
            run_event_loop(context, partial(take_turn, workspace=workspace))
            notify(context, since=seq)
    if not isinstance(result, Recorded):
        raise Refused("the run was cancelled while this was judged", hint="see `turning status`")
    if isinstance(result.error, CannotRun):
        raise result.error
    return Submitted(result.event, before)
