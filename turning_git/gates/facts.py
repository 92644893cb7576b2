"""Keeping a rule's facts few and short enough for a prompt."""

from collections.abc import Iterable
from itertools import islice

from turning_git.record.rules import Fact

MOST_FACTS = 20
LONGEST_TEXT = 600
_LONGEST_DIFF = 1500
_LONGEST_OUTPUT = 1500


def bounded(facts: Iterable[Fact], unlisted: int = 0) -> tuple[Fact, ...]:
    """The first few facts, then one that counts the rest along with `unlisted` others."""
    rest = iter(facts)
    kept = [shortened(fact) for fact in islice(rest, MOST_FACTS)]
    if more := unlisted + sum(1 for _ in rest):
        kept.append(Fact("elsewhere", "no other faults", f"{more} more not shown"))
    return tuple(kept)


def shortened(fact: Fact) -> Fact:
    output = storable(fact.output)
    return Fact(
        _start_of(fact.where, LONGEST_TEXT),
        _start_of(fact.expected, LONGEST_TEXT),
        _start_of(fact.actual, _LONGEST_DIFF if fact.test else LONGEST_TEXT),
        test=storable(fact.test),
        output=output if len(output) <= _LONGEST_OUTPUT else "..." + output[3 - _LONGEST_OUTPUT :],
    )


def storable(text: str) -> str:
    """File names and JSON can hold lone surrogates, which the record cannot."""
    return text.encode(errors="replace").decode()


def _start_of(text: str, longest: int) -> str:
    text = storable(text)
    return text if len(text) <= longest else text[: longest - 3] + "..."
