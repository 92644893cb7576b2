"""What an agent is allowed, of the things that it asks about."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from acp.schema import FileEditToolCallContent, ToolCallProgress, ToolCallStart, ToolCallUpdate

from turning_git.agents.protocol import Request

_LOOKING = ("read", "search", "think")
_CHANGING_FILES = ("edit", "delete", "move")
_PATH_ARGUMENTS = ("file_path", "filePath", "filepath", "path")


@dataclass
class ToolUse:
    """One call of a tool. Each message about it may leave out what an earlier one said."""

    kind: str = "other"
    title: str = ""
    paths: set[str] = field(default_factory=set)

    def learn(self, news: ToolCallStart | ToolCallProgress | ToolCallUpdate) -> None:
        self.kind, self.title = news.kind or self.kind, news.title or self.title
        self.paths |= {location.path for location in news.locations or ()}
        self.paths |= {c.path for c in news.content or () if isinstance(c, FileEditToolCallContent)}
        if isinstance(news.raw_input, dict):
            self.paths |= {str(news.raw_input[k]) for k in _PATH_ARGUMENTS if k in news.raw_input}


def is_allowed(use: ToolUse, request: Request) -> bool:
    access = request.agent.access
    if access == "full" or use.kind in _LOOKING:
        return True
    if access == "read":
        is_known_edit = use.kind in _CHANGING_FILES and bool(use.paths)
        return is_known_edit and _stays_in(request.outbox, use, request)
    if use.kind in _CHANGING_FILES:
        return _stays_in(request.worktree, use, request)
    # Another mode could be one in which it no longer asks.
    return use.kind != "switch_mode"


def _stays_in(folder: Path, use: ToolUse, request: Request) -> bool:
    return all(
        "\0" not in path
        and Path(os.path.realpath(request.worktree / path)).is_relative_to(folder.resolve())
        for path in use.paths
    )
