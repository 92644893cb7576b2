"""Our side of the protocol: hearing what the agent does, and answering when it asks."""

from collections import defaultdict

from acp import schema

from turning_git.agents.acp.permissions import ToolUse, is_allowed
from turning_git.agents.protocol import Request
from turning_git.agents.replies import show
from turning_git.system.processes.clip import Clip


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
        allowed = is_allowed(use, self._request)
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

    def _note(
        self, news: schema.ToolCallStart | schema.ToolCallProgress | schema.ToolCallUpdate
    ) -> ToolUse:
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
