"""Keeping a rule's facts few and short enough for a prompt."""

from collections.abc import Iterable
from itertools import islice

from turning_git.record.rules import Fact

MOST_FACTS = 20
LONGEST_TEXT = 600


def bounded(facts: Iterable[Fact], unlisted: int = 0) -> tuple[Fact, ...]:
    """The first few facts, then one that counts the rest along with `unlisted` others."""
    rest = iter(facts)
    kept = [
        Fact(_shortened(fact.where), _shortened(fact.expected), _shortened(fact.actual))
        for fact in islice(rest, MOST_FACTS)
    ]
    if more := unlisted + sum(1 for _ in rest):
        kept.append(Fact("elsewhere", "no other faults", f"{more} more not shown"))
    return tuple(kept)


def _shortened(text: str) -> str:
    # File names and JSON can hold lone surrogates, which the record cannot.
    text = text.encode(errors="replace").decode()
    return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 3] + "..."
