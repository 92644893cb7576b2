"""Telling the user's `notify` command that a run has stopped."""

from turning_git.coordinator.context import RunContext
from turning_git.record.events import encode
from turning_git.system.processes.supervisor import Supervisor
from turning_git.views.text import one_line

_SECONDS = 30


def notify(context: RunContext, *, since: int) -> None:
    state, journal = context.state, context.journal
    event, command = state.cancellation or state.stop or state.ending, state.definition.notify
    if not (command and event and event.seq > since):
        return
    done = Supervisor().run(
        ["/bin/sh", "-c", command],
        cwd=journal.refs.repository.checkout,  # where no agent can have edited what it runs
        env=context.main.runner.inherited,
        seconds=_SECONDS,
        stdin=encode(event).decode(),
    )
    if done.exit_code or done.timed_out:
        cause = "timed out" if done.timed_out else f"exited {done.exit_code}"
        journal.reporter.warn(f"notify {cause}: {one_line(done.stderr, 200)}")
