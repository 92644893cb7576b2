"""`approve` at a person's turn. Anywhere else it is an order to the run's holder."""

from turning_git.commands.resume import resume
from turning_git.commands.submit import submit
from turning_git.coordinator.orders.approve import awaits_a_person
from turning_git.coordinator.orders.delivery import require_user
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import RecordedRun, read_run


def go_on(run: RecordedRun, note: str, reporter: Reporter) -> RecordedRun | None:
    """Take the turn and drive the run on. Returns None if no person's turn is due."""
    require_user("approve")
    if not awaits_a_person(run.state):
        return None
    submit(run.refs, f"Approved. {note}".strip(), reporter)
    after = read_run(run.refs)
    # A fleet's run is for its workers to drive.
    return after if after.state.ending or after.state.fleet else resume(run.refs, reporter)
