"""The markers with which a merge leaves a conflict in a file."""

import re

OUR_SIDE = "this run"
BOTH_SIDES = "before either change"


def marker_pattern(their_side: str) -> re.Pattern[str]:
    """By their labels, so that they are found even in a file that is about conflict markers."""
    ours, both, theirs = map(re.escape, (OUR_SIDE, BOTH_SIDES, their_side))
    return re.compile(rf"^(?:<{{7,}} {ours}|\|{{7,}} {both}|>{{7,}} {theirs})", re.MULTILINE)
