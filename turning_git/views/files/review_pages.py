"""What a review comes to: its close or its ledger, and its findings."""

import re
from collections.abc import Iterator

from turning_git.language.tree import find, team_around
from turning_git.record import review_parts as parts
from turning_git.record.events import Message
from turning_git.record.review_parts import Evidence, Finding, Quotation
from turning_git.record.state import ReviewPart, State
from turning_git.views.text import code_span, one_line, quoted

CAVEAT = (
    "The gate checked the review's form, and found each finding's and each explorer's quotation in "
    "the code as it was in that turn. All else is the reviewers' word."
)
_MARKUP = re.compile(r"(`[^`]*`)|([<\[\\`])")
_WIDEST = 4000


def review_sections(state: State) -> dict[str, str]:
    sections: dict[str, str] = {}
    for team, mode in state.definition.reviews.items():
        own = _debate(state, team) if mode == "debate" else {"Ledger": _ledger(state, team)}
        suffix = "" if team == "root" else f" of {name_of(state, team)}"
        sections |= {heading + suffix: text for heading, text in own.items()}
    return sections | ({"Findings": _findings(state)} if sections else {})


def ledger_name(state: State, team: str) -> str:
    is_first = team == next(t for t, mode in state.definition.reviews.items() if mode == "converge")
    return "ledger.md" if is_first else f"ledger-{team.replace('/', '-')}.md"


def ledger_page(state: State, team: str, turn: int) -> str:
    return f"# Ledger after turn {turn}\n\n{_ledger(state, team)}\n"


def _debate(state: State, team: str) -> dict[str, str]:
    taken = parts.parts_in(state, team)
    closes = [part.messages[1] for part in taken[-1:] if was_closing_turn(state, part)]
    claims = {part.main.id: part.main for part in taken}
    return {
        "Decision": _close(closes[0]) if closes else "The debate was not closed.",
        "Claims": "\n".join(_claim_tree(state, claims)),
    }


def was_closing_turn(state: State, part: ReviewPart) -> bool:
    team = team_around(state.team, part.address)
    is_last_round = state.schedule.slot_at(part.turn).rounds[-1] == team.rounds
    return is_last_round and part.address == team.members[-1].address


def _close(close: Message) -> str:
    actions = (
        f"{number}. {_prose(action.what)} (owner: {_prose(action.owner)})"
        for number, action in enumerate(parts.actions(close), 1)
    )
    return "\n\n".join(
        [
            _prose(parts.text(close, "decision") or close.body),
            f"**Still disputed:** {_prose(parts.text(close, 'disagreement'))}",
            "**Actions**",
            "\n".join(actions),
        ]
    )


def _claim_tree(state: State, claims: dict[str, Message]) -> Iterator[str]:
    children: dict[str | None, list[Message]] = {}
    for claim in claims.values():
        parent = parts.parent_claim(claim)
        children.setdefault(parent if parent in claims else None, []).append(claim)
    pending = [(claim, 0) for claim in reversed(children.get(None, []))]
    while pending:
        claim, depth = pending.pop()
        stance = f" {parts.text(claim, 'stance').lower()}" if depth else ""
        who = one_line(f"{claim.id} {name_of(state, claim.sender)}{stance}", 120)
        yield f"{'  ' * min(depth, 12)}- **{who}:** {_prose(parts.claim_text(claim))}"
        pending += [(child, depth + 1) for child in reversed(children.get(claim.id, []))]


def _ledger(state: State, team: str) -> str:
    reports = {part.main.id: part.main for part in parts.parts_in(state, team)}
    lines = []
    for rank, premise in enumerate(parts.last_ledger(state, team), 1):
        cited = f" ({', '.join(premise.messages)})" if premise.messages else ""
        lines.append(f"{rank}. **{premise.status}:** {_prose(premise.text)}{cited}")
        lines += [f"    - The editor says: {_prose(premise.reason)}"] if premise.reason else []
        for report in (reports[id_] for id_ in premise.messages if id_ in reports):
            if not parts.has(report, "ledger"):  # only an explorer's was looked up
                lines += [
                    f"    - {report.id}: {_evidence(piece)}" for piece in parts.evidence(report)
                ]
    answers = [part.main.body for part in parts.parts_in(state, team) if parts.ledger(part.main)]
    answer = [_prose(answers[-1]), ""] if answers and answers[-1].strip() else []
    return "\n".join([*answer, *lines]) or "No ledger was written."


def _evidence(piece: Evidence) -> str:
    if piece.where:
        return f"{_place(piece.where)} has {code_span(piece.where.quote)}"
    return f"reported, not checked: {code_span(piece.command)} gave {code_span(piece.output)}"


def findings_of(state: State) -> list[tuple[Finding, ReviewPart]]:
    """Worst first, and each once."""
    found = {f: p for p in reversed(state.parts) for m in p.messages for f in parts.findings(m)}
    return sorted(found.items(), key=lambda f: (parts.SEVERITIES.index(f[0].severity), f[1].turn))


def _findings(state: State) -> str:
    return "\n".join(
        f"- **{finding.severity}** {_place(finding.where)} {_prose(finding.what)} "
        f"({name_of(state, part.address)}, turn {part.turn})\n"
        f"  {quoted(code_span(finding.where.quote))}"
        for finding, part in findings_of(state)
    )


def _place(where: Quotation) -> str:
    return code_span(f"{where.path}:{where.line}")


def name_of(state: State, address: str) -> str:
    node = find(state.team, address)
    return (node and node.label) or address


def _prose(text: str) -> str:
    """One paragraph in which code spans work, and links, images and HTML do not."""
    line = _MARKUP.sub(lambda found: found[1] or f"\\{found[2]}", one_line(text, _WIDEST))
    return f"\\{line}" if line.startswith(("#", "~~~")) else line
