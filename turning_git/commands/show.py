"""`show`: the attempts of one turn, with their prompts and diffs."""

from turning_git.commands.attempt_diff import attempt_diff
from turning_git.coordinator.runs import RecordedRun
from turning_git.errors import TurningError
from turning_git.record.agents import Failure
from turning_git.record.events import AttemptInterrupted, AttemptRecorded, Event
from turning_git.record.format import layout
from turning_git.record.state import State
from turning_git.store.history import History
from turning_git.store.quoted_names import with_readable_names
from turning_git.views.attempts import ShownAttempt


def attempts_of(run: RecordedRun, turn: str) -> list[ShownAttempt]:
    with run.history() as history:
        recorded = [each for event in history.events() if (each := _as_attempt(history, event))]
    # By position, since an id that comes from a row's content changes when that is corrected.
    ids = {item.id: str(number) for number, item in enumerate(run.state.items, 1)}
    position = ids.get(turn, turn)
    events = [event for event in recorded if str(event.turn) == position]
    events = events or _screened(run.state, position)
    if not events:
        last = max((event.turn for event in recorded), default=0)
        known = f"give a turn from 1 to {last}" if last else "no turn has been taken"
        raise TurningError(f"run {run.name!r} has no recorded turn {turn[:80]!r}", hint=known)
    shown, tries = [], 0
    for event in events:
        tries += not event.failure
        shown.append(load_attempt(run, event, tries))
    return shown


def _as_attempt(history: History, event: Event) -> AttemptRecorded | None:
    """What a group's member had done when it was cut off is in no other attempt's diff."""
    if not (isinstance(event, AttemptInterrupted) and history.read(layout.member_work(event.seq))):
        return event if isinstance(event, AttemptRecorded) else None
    return AttemptRecorded(
        seq=event.seq,
        turn=event.turn,
        attempt=event.attempt,
        address=event.address,
        driver="loop",
        verdict="ERROR",
        state="TODO",
        failure=Failure("crash", "It was interrupted."),
        saw=event.seq,
    )


def _screened(state: State, position: str) -> list[AttemptRecorded]:
    """An item that was skipped or blocked has had no attempt, so its verdict is shown as one."""
    turn = next((turn for turn in state.outcomes if str(turn) == position), 0)
    outcome = state.outcomes.get(turn)
    if outcome is None or not (outcome.state == "SKIPPED" or outcome.state == "BLOCKED"):
        return []
    verdict = AttemptRecorded(
        turn=turn,
        attempt=1,
        address=outcome.address,
        item=state.items[turn - 1].id,
        driver="scan",
        verdict=outcome.state,
        state=outcome.state,
        facts=outcome.facts,
        saw=state.seq,
    )
    return [verdict]


def load_attempt(run: RecordedRun, event: AttemptRecorded, tries: int) -> ShownAttempt:
    with run.history() as history:
        names = [layout.attempt_file(event, tries, name) for name in ("envelope.md", "log.txt")]
        envelope, log, patch = (history.read(p) or b"" for p in (*names, layout.patch(event)))
        diff = attempt_diff(run, history, event)
    texts = (envelope, log, with_readable_names(diff), with_readable_names(patch))
    return ShownAttempt(event, *(text.decode(errors="replace") for text in texts))
