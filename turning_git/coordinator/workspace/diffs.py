"""The diffs that prompts show. They are recorded, so that a prompt needs only the log."""

from collections.abc import Mapping
from functools import lru_cache

from turning_git.gates.globs import matcher
from turning_git.store.objects.database import Objects
from turning_git.store.objects.trees import SUBMODULE, Difference, Entry, Tree, differences
from turning_git.views.diffs import Version, file_diff, marked_generated, summary_of
from turning_git.views.redaction import Redactor

_MOST_CHARACTERS = 8 << 20


class Diffs:
    def __init__(self, objects: Objects, redactor: Redactor) -> None:
        self._objects, self._redactor = objects, redactor
        self._of_file = lru_cache(maxsize=1024)(self._diff_of_file)

    def files_for(self, base: str, olds: Mapping[str, str], tree: str) -> dict[str, bytes]:
        """`olds` has, by the file that is to hold it, the tree from which each diff starts."""
        # The base's, since an agent must not be able to hide a file from its critic.
        marked = marked_generated(Tree(self._objects, base).read(".gitattributes") or b"")
        return {path: self._between(old, tree, marked) for path, old in olds.items()}

    def _between(self, old: str, new: str, marked: tuple[str, ...]) -> bytes:
        parts, room = [], _MOST_CHARACTERS
        for change in differences(self._objects, old, new):
            too_much = summary_of(change.path, "The diff is too long to hold this file.")
            parts.append(
                self._of_file(change, marked) if room > 0 else self._redactor.text(too_much)
            )
            room -= len(parts[-1])
        return "".join(parts).encode()

    def _diff_of_file(self, change: Difference, marked: tuple[str, ...]) -> str:
        def version(entry: Entry | None) -> Version | None:
            if entry and entry.mode == SUBMODULE:
                return Version(entry.mode, f"Subproject commit {entry.oid}\n".encode())
            return entry and Version(entry.mode, self._objects.read(entry.oid))

        is_marked = bool(marked) and matcher(marked, names_at_root=False)(change.path)
        diff = file_diff(change.path, version(change.old), version(change.new), generated=is_marked)
        return self._redactor.text(diff)
