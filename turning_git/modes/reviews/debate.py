"""Debate: lenses in rotation, each claim built on another's, and a close."""

from turning_git.modes.reviews.review_turn import Examined, ReadCode, ReviewTurn, Sent
from turning_git.record import review_parts as parts
from turning_git.record.events import Message
from turning_git.record.rules import Fact
from turning_git.record.state import State
from turning_git.views.subjects import title
from turning_git.views.text import headline, one_line

CRITERION = "debate-closed"
SIZES = range(2, 6)
_MOST_WORDS = 300
_MOST_LISTED = 30


def brief(state: State, at: ReviewTurn) -> dict[str, object]:
    claims = _claims(state, at)
    lines = [
        f"{claim.id}, {title(state, claim.sender)}: {headline(parts.claim_text(claim), 160)}"
        for claim in claims[-_MOST_LISTED:]
    ]
    others = [claim.id for claim in claims if claim.sender != at.address]
    return {"claims": lines, "answerable": others, "closes": at.is_last_turn}


def examine(state: State, at: ReviewTurn, sent: Sent, read: ReadCode) -> Examined:
    claims, fresh = _claims_among(sent.all), _claims_among(sent.this_try)
    faults: dict[str, list[Fact]] = {"one-claim": []}
    if not claims or len(fresh) > 1:
        expected = "one message of kind update, whose body is your claim"
        actual = f"{', '.join(m.id for m in fresh)}; send one to replace them" if claims else "none"
        faults["one-claim"].append(Fact("your messages", expected, actual))
    part, earlier = claims[-1:], _claims(state, at)
    for claim in part:
        faults |= _claim_faults(claim, [c.id for c in earlier if c.sender != at.address])
    if at.is_last_turn:
        closes = [message for message in sent.all if message.kind == "decision"][-1:]
        faults["close"] = _close_faults(closes, [claim.id for claim in (*earlier, *part)])
        part += closes
    return Examined(faults, part)


def _claims(state: State, at: ReviewTurn) -> list[Message]:
    return [part.main for part in parts.parts_in(state, at.team.address, at.pass_began)]


def _claims_among(messages: list[Message]) -> list[Message]:
    """A message that only carries findings is a claim just when there is nothing else."""
    updates = [m for m in messages if m.kind != "decision" and parts.claim_text(m)]
    marked = [m for m in updates if parts.has(m, "stance") or parts.has(m, "claim")]
    plain = [m for m in updates if m.kind == "update" and not parts.has(m, "findings")]
    chosen = {m.id for m in (*marked, *plain)} or {m.id for m in updates if m.kind == "update"}
    return [m for m in updates if m.id in chosen]


def _claim_faults(claim: Message, answerable: list[str]) -> dict[str, list[Fact]]:
    words = len(parts.claim_text(claim).split())
    too_long = Fact(claim.id, f"a claim of {_MOST_WORDS} words at most", f"{words} words")
    faults = {"claim-length": [too_long] if words > _MOST_WORDS else []}
    if answerable:
        parent, stance = (parts.parent_claim(claim), parts.text(claim, "stance").lower())
        expected = f"`reply_to`: a claim by another lens ({', '.join(answerable[-_MOST_LISTED:])})"
        stances = f"`stance` under `data`: one of {', '.join(parts.STANCES)}"
        faults["builds-on-a-claim"] = [Fact(claim.id, expected, parent or "none")] * (
            parent not in answerable
        )
        faults["stance"] = [Fact(claim.id, stances, one_line(stance) or "none")] * (
            stance not in parts.STANCES
        )
    return faults


def _close_faults(closes: list[Message], claims: list[str]) -> list[Fact]:
    if not closes:
        expected = "a second message, of kind decision, that closes the debate"
        return [Fact("your messages", expected, "none")]
    [close], faults = closes, []
    if not (parts.text(close, "decision") or close.body.strip()):
        faults.append(Fact(close.id, "the decision, as the message's body", "none"))
    disagreement = parts.text(close, "disagreement")
    citations = parts.cited(disagreement)
    if not citations or set(citations) - set(claims) or len(disagreement.split()) <= len(citations):
        expected = (
            "`disagreement` under `data`: the strongest one left open, in words, citing the id of "
            f"its claim ({', '.join(claims[-_MOST_LISTED:])})"
        )
        faults.append(Fact(close.id, expected, one_line(disagreement) or "none"))
    actions = parts.actions(close)
    if not 1 <= len(actions) <= 3:
        faults.append(Fact(close.id, "one to three `actions` under `data`", str(len(actions))))
    for number, action in enumerate(actions, 1):
        if missing := [name for name, value in action._asdict().items() if not value]:
            actual = f"no {' and no '.join(missing)}"
            faults.append(Fact(f"{close.id} action {number}", "`what` and `owner`", actual))
    return faults
