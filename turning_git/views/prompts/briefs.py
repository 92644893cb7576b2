"""The parts of a prompt that say what has been asked since the goal: revisions and conflicts."""

from turning_git.record.conflicts import BOTH_SIDES, OUR_SIDE
from turning_git.record.events import Feedback, MemberConflicted, MergeEvent, RunRevised
from turning_git.record.state import Result, State
from turning_git.views.text import listed, one_line, plain, quoted

_MOST_CONFLICTS = 40


def briefs(state: State, address: str, turn: int, *, cold: bool) -> list[str]:
    """A warm session is told of each revision once."""
    if merge := state.conflicted.get(turn):
        return [_conflict(merge)]
    told_up_to = 0 if cold or not state.revisions else _last_planned_turn_saw(state, address)
    events = [revision.event for revision in state.revisions if revision.event.seq > told_up_to]
    return [_revision(event, is_newest=event is events[-1]) for event in events]


def _last_planned_turn_saw(state: State, address: str) -> int:
    results = (news.event for news in reversed(state.news) if isinstance(news, Result))
    own = (e for e in results if e.address == address and e.driver == "loop")
    return next((event.saw for event in own if event.turn not in state.conflicted), 0)


def _revision(event: RunRevised, *, is_newest: bool) -> str:
    when = "What is asked now" if is_newest else "What was asked earlier"
    if not event.feedback:
        opening = "The user has seen the work so far, and asks for this as well:"
        return f"## {when}\n\n{opening}\n\n{plain(event.text)}"
    return "\n\n".join([f"## {when}", plain(event.text), *map(feedback_entry, event.feedback)])


def feedback_entry(feedback: Feedback) -> str:
    who, where = one_line(feedback.sender, 100), one_line(feedback.where, 300)
    headings = {
        "comment": f"A comment from {who}" + (f", on {where}" if where else ""),
        "ci": f"A failed CI check, reported by {who}",
        "conflict": f"The result of merging {who}",
    }
    lines = [f"### {headings[feedback.kind]}", quoted(feedback.body)]
    return "\n".join(
        [*lines, *(["It is about these lines:", quoted(feedback.diff)] if feedback.diff else [])]
    )


def _conflict(merge: MergeEvent) -> str:
    came_in = f"The work of {merge.name}" if isinstance(merge, MemberConflicted) else merge.name
    parts = [
        "## Resolve this conflict",
        f"{came_in} was merged into the code, and git could not combine these files. This turn "
        "is only for that. Edit them so that both sides' intentions survive, and remove every "
        f"conflict marker. Between the markers come our side (`{OUR_SIDE}`), the lines as they "
        f"were (`{BOTH_SIDES}`), and their side (`{merge.name}`). No git command is needed.",
    ]
    for conflict in merge.conflicts[:_MOST_CONFLICTS]:
        unmarked = "It has no markers. Decide what the file should be, or whether it should go."
        shown = quoted(conflict.hunks) if conflict.hunks else f"{quoted(conflict.why)}\n{unmarked}"
        parts.append(f"### {one_line(conflict.path, 400)}\n{shown}")
    if rest := [conflict.path for conflict in merge.conflicts[_MOST_CONFLICTS:]]:
        parts.append(f"These conflict too: {listed(rest, most=200)}")
    return "\n\n".join(parts)
