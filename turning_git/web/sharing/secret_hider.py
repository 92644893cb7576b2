"""Redacting for a shared page what the record holds as it is: code, patches, goals and items."""

import re
from typing import Any

from turning_git.coordinator.runs import RecordedRun
from turning_git.coordinator.secrets import redactor_for
from turning_git.store.checkouts.extra_files import included_files
from turning_git.web.run.details import DIFFS

# A secret cannot be found in either: git cuts a hunk's heading anywhere, and encodes binary files.
_HUNK_HEADING = re.compile(r"^(@@ [-+\d, ]+ @@).*", re.MULTILINE)
_BINARY_PATCH = re.compile(r"^GIT binary patch\n(?:(?:literal|delta) \d+\n(?:\S+\n)*\n?)+", re.M)


class SecretHider:
    def __init__(self, run: RecordedRun) -> None:
        # From the user's checkout, since the worktree that had the copies may be gone.
        included = included_files(run.refs.repository, run.state.definition.include)
        self._redactor = redactor_for(run.refs, included)
        self.unknown: set[str] = set()
        """Variables that the run redacted, and that cannot be looked for here."""

    def in_section(self, title: str, text: str) -> str:
        if title in DIFFS:
            text = _BINARY_PATCH.sub("Binary files differ\n", _HUNK_HEADING.sub(r"\1", text))
        else:
            self.unknown |= self._redactor.unknown_in(text)
        return self._redactor.text(text)

    def within(self, view: dict[str, Any]) -> dict[str, Any]:
        return self._redactor.within(view)
