"""Why a run needs review, as things stand now."""

import re

from turning_git.record.events import LooseEnd
from turning_git.record.state import State

_ABOUT_ITEMS = re.compile(r"[\d,]+ items? ")


def current_doubts(state: State) -> list[LooseEnd]:
    """Those of the verdict. A quest's items are counted afresh, since rulings may have followed."""
    if state.ending is None:
        return []
    if not state.mode.has_items:
        return list(state.ending.doubts)
    others = (doubt for doubt in state.ending.doubts if not _ABOUT_ITEMS.match(doubt.what))
    return list(dict.fromkeys([*state.mode.doubts(state), *others]))
