"""The diffs that prompts show. They are recorded, so that a prompt needs only the log."""

from functools import lru_cache

from turning_git.gates.globs import matcher
from turning_git.record.format import layout
from turning_git.store.objects.database import Objects
from turning_git.store.objects.trees import SUBMODULE, Difference, Entry, Tree, differences
from turning_git.views.diffs import Version, file_diff, marked_generated, summary_of
from turning_git.views.redaction import Redactor

_MOST_CHARACTERS = 8 << 20


class Diffs:
    def __init__(self, objects: Objects, redactor: Redactor) -> None:
        self._objects, self._redactor = objects, redactor
        self._of_file = lru_cache(maxsize=1024)(self._diff_of_file)

    def files_for(self, seq: int, base: str, before: str | None, tree: str) -> dict[str, bytes]:
        """For event `seq`, which makes `tree` the code. Without `before`, only the whole change."""
        # The base's, since an agent must not be able to hide a file from its critic.
        marked = marked_generated(Tree(self._objects, base).read(".gitattributes") or b"")
        olds = {layout.change(seq): before, layout.WHOLE_CHANGE: base}
        return {path: self._between(old, tree, marked) for path, old in olds.items() if old}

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
