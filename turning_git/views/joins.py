"""What came of a join, for agents and for people."""

from turning_git.language.tree import is_within
from turning_git.record.events import Candidate, Joined
from turning_git.record.state import State
from turning_git.views.labels import VERDICT_WORDS
from turning_git.views.subjects import title
from turning_git.views.text import code_span, listed, one_line

_MOST_DOUBTS = 5


def join_entry(state: State, event: Joined) -> str:
    lines = [f"### {title(state, event.group)} was joined"]
    if event.chosen:
        lines.append(
            f"The checks chose the work of {title(state, event.chosen)}. The other candidates' "
            "edits were dropped, and are not in the code."
        )
        lines += [f"- {title(state, row.address)}: {_verdict(row)}" for row in event.ranking]
    elif event.kept:
        lines.append(f"The code has the work of {listed([title(state, at) for at in event.kept])}.")
    lines += [
        f"The work of {title(state, address)} is not in the code, since it left a conflict in "
        f"{listed(paths)}. It must be done again."
        for address, paths in event.unresolved.items()
    ]
    files = listed(event.change.files, event.change.count) if event.change else "no code"
    return "\n".join([*lines, f"Changed: {files}"])


def ranking_table(state: State, event: Joined) -> str:
    rows = [
        f"| {place} | {code_span(title(state, row.address))} | {VERDICT_WORDS[row.verdict]} "
        f"| {len(row.doubts)} "
        f"| {'{} of {}'.format(*row.others_tests) if row.others_tests else 'not run'} "
        f"| {row.lines:,} | {', '.join(map(str, _turns_of(state, event, row)))} |"
        for place, row in enumerate(event.ranking, 1)
    ]
    doubts = [
        f"- {row.address}: {code_span(doubt)}"
        for row in event.ranking
        for doubt in row.doubts[:_MOST_DOUBTS]
    ]
    header = "| Rank | Candidate | Verdict | Doubts | Others' new tests | Lines changed | Turns |"
    chosen = code_span(title(state, event.chosen or ""))
    parts = [
        f"After turn {event.turn}, the group {event.group} kept the work of {chosen}. "
        "`turning show TURN` prints the work of any candidate.",
        "\n".join([header, "|---|---|---|---|---|---|---|", *rows]),
        "\n".join(doubts),
    ]
    return "\n\n".join(filter(None, parts))


def _verdict(row: Candidate) -> str:
    doubts = (one_line(doubt, 200) for doubt in row.doubts[:_MOST_DOUBTS])
    return "; ".join([VERDICT_WORDS[row.verdict], *doubts])


def _turns_of(state: State, event: Joined, row: Candidate) -> list[int]:
    turns = range(event.first_turn, event.turn + 1)
    done = (turn for turn in turns if turn in state.outcomes)
    return [turn for turn in done if is_within(state.outcomes[turn].address, row.address)]
