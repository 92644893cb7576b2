"""Our side of the protocol: hearing what the agent does, and answering when it asks."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from acp import schema

from turning_git.agents.protocol import Request
from turning_git.agents.replies import show
from turning_git.system.processes.clip import Clip

_READING = ("read", "search", "think")
_CHANGING_FILES = ("edit", "delete", "move")
_PATH_ARGUMENTS = ("file_path", "filePath", "filepath", "path")
_ToolNews = schema.ToolCallStart | schema.ToolCallProgress | schema.ToolCallUpdate


@dataclass
class ToolUse:
    """One call of a tool. Each message about it may leave out what an earlier one said."""

    kind: str = "other"
    title: str = ""
    paths: set[str] = field(default_factory=set)

    def learn(self, news: _ToolNews) -> None:
        self.kind, self.title = news.kind or self.kind, news.title or self.title
        self.paths |= {location.path for location in news.locations or ()}
        edits = (c for c in news.content or () if isinstance(c, schema.FileEditToolCallContent))
        self.paths |= {edit.path for edit in edits}
        if isinstance(news.raw_input, dict):
            self.paths |= {str(news.raw_input[k]) for k in _PATH_ARGUMENTS if k in news.raw_input}


class Listener:
    def __init__(self, request: Request) -> None:
        self.session: str | None = None
        """Set when the prompt goes out. What comes before that is history, replayed."""
        self.total_cost: float | None = None
        self.refused: str | None = None
        """The last thing that it was not allowed to do."""
        self._request = request
        self._said = Clip()
        self._uses: defaultdict[str, ToolUse] = defaultdict(ToolUse)

    @property
    def text(self) -> str:
        """What the agent has said since it last used a tool."""
        return self._said.text()

    async def session_update(self, session_id: str, update: object, **_: object) -> None:
        if session_id != self.session:
            return
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=piece)):
                self._said.write(piece.encode(errors="replace"))
            case schema.ToolCallStart() | schema.ToolCallProgress():
                self._note(update)
            case schema.UsageUpdate(cost=schema.Cost(currency="USD", amount=amount)):
                self.total_cost = amount or None  # 0 is what agents write for an unknown price

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: object,
    ) -> schema.RequestPermissionResponse:
        use = self._note(tool_call)
        allowed = _is_allowed(use, self._request)
        if not allowed:
            self.refused = self._title(use) or use.kind
            show(self._request, f"refused: {self.refused}")
        # Never "always", which the agent may keep for later calls, or in the user's own settings.
        wanted = "allow_once" if allowed else "reject_once"
        chosen = next((option for option in options if option.kind == wanted), None)
        return schema.RequestPermissionResponse(
            outcome=schema.AllowedOutcome(outcome="selected", option_id=chosen.option_id)
            if chosen
            else schema.DeniedOutcome(outcome="cancelled")
        )

    def _note(self, news: _ToolNews) -> ToolUse:
        if news.tool_call_id not in self._uses:
            show(self._request, self.text)
            self._said = Clip()
        use = self._uses[news.tool_call_id]
        title = use.title
        use.learn(news)
        if use.title != title:
            show(self._request, self._title(use))
        return use

    def _title(self, use: ToolUse) -> str:
        return use.title.replace(f"{self._request.worktree}/", "")


def _is_allowed(use: ToolUse, request: Request) -> bool:
    access = request.agent.access
    if access == "full" or use.kind in _READING:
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
