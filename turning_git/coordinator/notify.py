"""Telling the user's `notify` command that a run has stopped."""

from turning_git.coordinator.workspace.workspace import Desk
from turning_git.record.events import encode
from turning_git.views.text import one_line

_SECONDS = 30


def notify(desk: Desk, *, since: int) -> None:
    state = desk.state
    event, command = state.cancellation or state.stop or state.ending, state.definition.notify
    if not (command and event and event.seq > since):
        return
    done = desk.runner.run_for_user(command, encode(event).decode(), _SECONDS)
    if done.exit_code or done.timed_out:
        cause = "timed out" if done.timed_out else f"exited {done.exit_code}"
        desk.reporter.warn(f"notify {cause}: {one_line(done.stderr, 200)}")
