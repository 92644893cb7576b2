"""Finding the files that a message asks to publish."""

import os
from collections.abc import Collection
from pathlib import Path

from turning_git.coordinator.messages.post import published_name
from turning_git.coordinator.writer.journal import Journal
from turning_git.errors import TurningError
from turning_git.outbox.intake import read_regular_file
from turning_git.record.board import Draft
from turning_git.record.events import Artifact
from turning_git.record.format import layout
from turning_git.views.redaction import Redactor

_MOST_ARTIFACTS = 20


class Attachments:
    def __init__(
        self, journal: Journal, worktree: Path, redactor: Redactor, private: Collection[str]
    ) -> None:
        """`private` names the files of the worktree that must never be committed."""
        self._journal = journal
        self._state = journal.state
        self._worktree = worktree
        self._redactor = redactor
        self._private = {worktree / path for path in private}

    def named_by(self, sender: str, turn: int, drafts: list[Draft]) -> dict[str, tuple[str, bytes]]:
        """The name and content of each path that the drafts publish."""
        paths = list(dict.fromkeys(path for draft in drafts for path in draft.artifacts))
        names = [Path(path).name for path in paths]
        if len(paths) > _MOST_ARTIFACTS or len(set(names)) < len(names):
            raise TurningError(
                f"one file may publish up to {_MOST_ARTIFACTS} artifacts, each with its own name",
                hint="rename them, or send more messages",
            )
        found = {}
        for path, name in zip(paths, names, strict=True):
            try:
                found[path] = name, self._artifact(sender, turn, path)
            except TurningError as error:
                raise TurningError(f"artifact {path[:200]!r}: {error}", hint=error.hint) from None
        return found

    def _artifact(self, sender: str, turn: int, typed: str) -> bytes:
        if "\0" in typed:
            raise TurningError("this is not a path", hint="give a path inside the worktree")
        path = Path(os.path.realpath(self._worktree / typed))
        if not path.is_relative_to(self._worktree):
            raise TurningError("it is outside the worktree", hint="copy it into the worktree first")
        if path in self._private or ".git" in path.relative_to(self._worktree).parts:
            raise TurningError("this file is never committed", hint="publish another file")
        if not os.path.lexists(path):
            # The message may mean a file that its sender dropped in the outbox with it.
            dropped = (
                self._worktree / layout.RUN_DIR / layout.OUTBOX / sender / "artifacts" / path.name
            )
            if dropped.exists() and dropped.resolve() == dropped:
                path = dropped
            elif taken := self._dropped_in(turn, sender, path.name):
                return self._journal.log.read(layout.artifact(taken.tag))
            else:
                raise TurningError(
                    "there is no such file", hint="give its path from the worktree's root"
                )
        content = require_artifact_size(read_regular_file(path, layout.LARGEST_FILE))
        return self._redactor.data(content)

    def _dropped_in(self, turn: int, sender: str, name: str) -> Artifact | None:
        for latest in self._state.artifacts.get(published_name(self._state, sender, name), [])[-1:]:
            if latest.claim and (latest.sender, latest.turn) == (sender, turn):
                return latest
        return None


def require_artifact_size(data: bytes) -> bytes:
    if len(data) > layout.LARGEST_FILE:
        raise TurningError(
            f"it is larger than {layout.LARGEST_FILE >> 20} MiB",
            hint="it stays on disk; name its path in a message instead",
        )
    return data
