"""Looking for conflict markers in what has changed between two trees."""

from turning_git.gates.conflicts import conflict_markers
from turning_git.record.rules import Check
from turning_git.store.objects.database import Objects
from turning_git.store.objects.trees import SUBMODULE, Entry, differences


def markers_between(objects: Objects, old: str, new: str) -> list[Check]:
    def content(entry: Entry | None) -> bytes:
        return objects.read(entry.oid) if entry and entry.mode != SUBMODULE else b""

    changes = (change for change in differences(objects, old, new) if change.new)
    return conflict_markers((path, content(was), content(now)) for path, was, now in changes)
