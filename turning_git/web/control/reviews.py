"""A quest's items that need review, as the queue shows them."""

from turning_git.coordinator.runs import RecordedRun
from turning_git.errors import TurningError
from turning_git.record.state import Edits, State
from turning_git.store.quoted_names import with_readable_names
from turning_git.system.processes.clip import clipped
from turning_git.views.results.cells import text_of
from turning_git.views.results.rows import result_row
from turning_git.views.text import one_line, plain
from turning_git.web.run.diffs import shortened

_LONGEST_PART = 200_000


def turns_to_review(state: State) -> list[int]:
    outcomes = state.outcomes.items() if state.mode.has_items else ()
    return sorted(turn for turn, outcome in outcomes if outcome.state == "REVIEW")


def review_of(run: RecordedRun, turn: int) -> dict[str, object]:
    """All that a ruling rests on, with the `version` that the ruling must name."""
    if not 1 <= turn <= len(run.state.items):
        raise TurningError(f"{run.name} has no item {turn}", hint="reload the page")
    row = result_row(run.state, turn)
    edits = row.outcome.edits if row.outcome else None
    return {
        "item": row.item.id,
        "version": row.version,
        "title": one_line(row.item.id, 400),
        "standing": row.state,
        "in_words": row.in_words,
        "why": row.why,
        "fields": [(_shown(name), _shown(text_of(v))) for name, v in row.item.fields.items()],
        "answer": _shown(row.reply),
        "change": edits and _change(run, edits),
    }


def _change(run: RecordedRun, edits: Edits) -> dict[str, str]:
    if edits.patch and edits.after == edits.before:
        with run.history() as history:
            diff = with_readable_names(history.read(edits.patch) or b"")
    else:
        diff = run.refs.repository.git.patch(edits.before, edits.after)
    text, left_out = shortened(diff.decode(errors="replace"), _LONGEST_PART)
    return {"text": plain(text), "left_out": left_out}


def _shown(text: str) -> str:
    return plain(clipped(text, _LONGEST_PART)).rstrip()
