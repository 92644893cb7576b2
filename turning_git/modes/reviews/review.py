"""What every review protocol shares: findings, the brief, and the acceptance criterion."""

from collections.abc import Iterator

from turning_git.language.tree import team_around
from turning_git.modes.reviews import converge, debate
from turning_git.modes.reviews.quotations import finding_faults
from turning_git.modes.reviews.review_turn import ReadCode, ReviewProtocol, ReviewTurn, Sent
from turning_git.record import review_parts as parts
from turning_git.record.events import AttemptRecorded
from turning_git.record.mode import Examination, Publication
from turning_git.record.rules import Check, Fact
from turning_git.record.state import State
from turning_git.views.files.review_pages import ledger_name, ledger_page
from turning_git.views.prompts.render import render

PROTOCOLS: dict[str, ReviewProtocol] = {"debate": debate, "converge": converge}
FINDINGS = "reviews/findings.md"
_MOST_FACTS = 20


def template_of(mode: str) -> str:
    return f"reviews/{mode}.md"


def brief(state: State, turn: int, *, cold: bool) -> str | None:
    at, definition = ReviewTurn.at(state, turn), state.definition
    mode = definition.reviews.get(at.team.address)
    if mode is None:
        return None
    shared = {"cold": cold, "is_nested": at.team.address != "root"}
    values = PROTOCOLS[mode].brief(state, at) | shared
    names = (template_of(mode), FINDINGS)
    return "\n".join(render(name, definition.templates[name], **values) for name in names).strip()


def examine(state: State, turn: int, read: ReadCode) -> Examination:
    at = ReviewTurn.at(state, turn)
    mode = state.definition.reviews.get(at.team.address)
    if mode is None:
        return Examination()
    sent = Sent.by(state, at)
    examined = PROTOCOLS[mode].examine(state, at, sent, read)
    others = [m for m in sent.all if m not in examined.part and parts.findings(m)]
    # A bad finding from an earlier try is withdrawn by not sending it again.
    others = [m for m in others if m in sent.this_try or not finding_faults(m, read)]
    counted = [*examined.part, *others]
    faults = examined.faults | {"findings": [f for m in counted for f in finding_faults(m, read)]}
    checks = (Check(rule, tuple(facts[:_MOST_FACTS])) for rule, facts in faults.items())
    return Examination(tuple(checks), tuple(message.id for message in counted))


def publications(state: State, recorded: AttemptRecorded) -> Iterator[Publication]:
    team = team_around(state.team, recorded.address).address
    is_converge = recorded.part and state.definition.reviews[team] == "converge"
    if is_converge and ReviewTurn.at(state, recorded.turn).is_last_member:
        page = ledger_page(state, team, recorded.turn)
        yield Publication(recorded.address, ledger_name(state, team), page.encode())


def criteria(state: State) -> Iterator[Check]:
    """A review stands or falls by its last turn."""
    for team, mode in state.definition.reviews.items():
        taken = [
            turn
            for turn, o in state.outcomes.items()
            if team_around(state.team, o.address).address == team
        ]
        if taken and max(taken) in state.disregarded:  # it was held on a candidate that lost
            continue
        is_sound = any(part.turn == max(taken) for part in parts.parts_in(state, team))
        rule = PROTOCOLS[mode].CRITERION + ("" if team == "root" else f" in {team}")
        fact = Fact(team, f"a last turn that keeps to the {mode} protocol", "it did not")
        yield Check(rule, () if is_sound else (fact,))
