"""Converge: explorers test premises, weightiest first, and one editor keeps the ledger."""

from collections.abc import Iterator
from itertools import islice

from turning_git.modes.reviews.quotations import quotation_faults
from turning_git.modes.reviews.review_turn import Examined, ReadCode, ReviewTurn, Sent
from turning_git.record import review_parts as parts
from turning_git.record.events import Message
from turning_git.record.review_parts import Premise
from turning_git.record.rules import Fact
from turning_git.record.state import State
from turning_git.views.subjects import title
from turning_git.views.text import one_line

CRITERION = "ledger-written"
SIZES = range(2, 10_001)


def brief(state: State, at: ReviewTurn) -> dict[str, object]:
    due = _premise_due(state, at)
    return {
        "is_editor": at.is_last_member,
        "ledger": [
            f"{_label(p)} [{p.status}; {', '.join(p.messages) or 'no messages'}]"
            for p in parts.last_ledger(state, at.team.address)
        ],
        "reports": [
            f"{m.id}, {title(state, m.sender)}: {one_line(parts.text(m, 'premise'), 300)}"
            for m in _reports(state, at, at.round_began)
        ],
        "place": at.place_in_group,
        "due": due and one_line(due.id or due.text, 1000),
        "due_label": due and _label(due),
    }


def examine(state: State, at: ReviewTurn, sent: Sent, read: ReadCode) -> Examined:
    if at.is_last_member:
        written = [message for message in sent.all if parts.has(message, "ledger")][-1:]
        return Examined({"ledger": list(_ledger_faults(state, at, written))}, written)
    reports = [message for message in sent.all if parts.text(message, "premise")][-1:]
    meddling = (m for m in (*reports, *sent.this_try) if parts.has(m, "ledger"))
    expected = "no `ledger`: only the editor writes it. Send your report again without it"
    faults = {
        "premise": list(_premise_faults(state, at, sent, reports)),
        "evidence": [fact for report in reports for fact in _evidence_faults(report, read)],
        "editor-only": [Fact(id_, expected, "a ledger") for id_ in {m.id: m for m in meddling}],
    }
    return Examined(faults, reports)


def _reports(state: State, at: ReviewTurn, since_turn: int = 1) -> list[Message]:
    editor = at.team.members[-1].address
    return [
        p.main for p in parts.parts_in(state, at.team.address, since_turn) if p.address != editor
    ]


def _premise_due(state: State, at: ReviewTurn) -> Premise | None:
    """The highest-ranked open one that is not taken this round. A group's members get one each."""
    taken = [parts.text(m, "premise") for m in _reports(state, at, at.round_began)]
    free = (
        premise
        for premise in parts.last_ledger(state, at.team.address)
        if premise.status in parts.OPEN_STATUSES
        and not any(parts.is_called(premise, name) for name in taken)
    )
    return next(islice(free, (at.place_in_group or 1) - 1, None), None)


def _premise_faults(
    state: State, at: ReviewTurn, sent: Sent, reports: list[Message]
) -> Iterator[Fact]:
    fresh = [message.id for message in sent.this_try if parts.text(message, "premise")]
    if not reports or len(fresh) > 1:
        actual = f"{', '.join(fresh)}; send one to replace them" if reports else "none"
        yield Fact(
            "your messages", "one message with `premise` and `evidence` under `data`", actual
        )
        return
    named, due = parts.text(reports[0], "premise"), _premise_due(state, at)
    if due and not parts.is_called(due, named):
        expected = f"`premise`: the highest-ranked open one that is not taken, {_label(due)}"
        yield Fact(reports[0].id, expected, one_line(named, 200))


def _evidence_faults(report: Message, read: ReadCode) -> Iterator[Fact]:
    expected = "`path`, `line` and `quote`, or else `command` and `output`"
    evidence = parts.evidence(report)
    if not evidence:
        yield Fact(report.id, f"`evidence` under `data`, each with {expected}", "none")
    for number, piece in enumerate(evidence, 1):
        where = f"{report.id} evidence {number}"
        if piece.where:
            yield from quotation_faults(where, piece.where, read)
        elif not (piece.command and piece.output):
            yield Fact(where, expected, "neither")


def _ledger_faults(state: State, at: ReviewTurn, written: list[Message]) -> Iterator[Fact]:
    ledger = parts.ledger(written[0]) if written else []
    if not ledger:
        yield Fact("your messages", "a message with the whole `ledger` under `data`", "none")
        return
    reports = {report.id: report for report in _reports(state, at)}
    for rank, premise in enumerate(ledger, 1):
        where = f"{written[0].id} premise {rank}"
        yield from (Fact(where, *fault) for fault in _entry_faults(state, premise, reports))
        if premise.id and premise.id in (other.id for other in ledger[: rank - 1]):
            yield Fact(where, "an `id` of its own", one_line(premise.id))
    for old in parts.last_ledger(state, at.team.address):
        if not any(
            parts.is_called(new, old.text) or (old.id and new.id == old.id) for new in ledger
        ):
            expected = f"every earlier premise, `resolved` if it no longer matters: {_label(old)}"
            yield Fact(written[0].id, expected, "it has disappeared")
    for report in _reports(state, at, at.round_began):
        named = parts.text(report, "premise")
        if not any(report.id in p.messages or parts.is_called(p, named) for p in ledger):
            expected = f"a premise with {report.id} in its `messages`: {one_line(named, 200)}"
            yield Fact(written[0].id, expected, "it has disappeared")


def _entry_faults(
    state: State, premise: Premise, reports: dict[str, Message]
) -> Iterator[tuple[str, str]]:
    if not premise.text:
        yield "`premise`: the statement itself", "none"
    if premise.status not in parts.STATUSES:
        yield (f"`status`: one of {', '.join(parts.STATUSES)}", one_line(premise.status) or "none")
    if unknown := [id_ for id_ in premise.messages if id_ not in state.messages]:
        yield "`messages`: ids of messages that exist", ", ".join(unknown[:10])
    if premise.status == "verified" and reports.keys().isdisjoint(premise.messages):
        accepted = ", ".join(list(reports)[-30:]) or "there is none"
        yield f"an explorer's accepted report in `messages` ({accepted}), or another status", "none"
    if premise.status == "resolved" and not premise.reason:
        yield "`reason`: why it is resolved", "none"


def _label(premise: Premise) -> str:
    return one_line(f"{premise.id}: {premise.text}" if premise.id else premise.text, 400)
