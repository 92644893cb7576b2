"""Finding the conflict markers that a change has left in a file."""

import re
from collections.abc import Iterable

from turning_git.gates.facts import bounded
from turning_git.record.rules import Check, Fact

_MARKER = re.compile(rb"^(?:<{7}|>{7}) ", re.MULTILINE)


def conflict_markers(files: Iterable[tuple[str, bytes, bytes]]) -> list[Check]:
    """Takes each changed file's path, old content and new. Gives a check only if it fires."""
    facts = []
    for path, old, new in files:
        found = None if b"\0" in new[:8000] else _MARKER.search(new)
        # A file that had some on the base is about them, as a manual or a merge tool's test is.
        if found and not _MARKER.search(old):
            line = new.count(b"\n", 0, found.start()) + 1
            facts.append(Fact(f"{path}:{line}", "no conflict markers", "an unresolved conflict"))
    return [Check("conflict-markers", bounded(facts))] if facts else []
