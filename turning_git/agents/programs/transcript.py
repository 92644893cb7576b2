"""What a program has told us so far about one attempt."""

from dataclasses import dataclass, field

from turning_git.agents.protocol import Request
from turning_git.agents.replies import show
from turning_git.record.agents import Usage

_TELLING_ARGUMENTS = ("command", "file_path", "filePath", "target_file", "pattern", "path", "url")


class SessionLost(Exception):
    """Stops a program that is about to work without the session that it was told to resume."""


@dataclass
class Transcript:
    request: Request
    session: str | None = None
    text: str = ""
    answered: bool = False
    """The program said that the turn ended well. Exit code 0 does not prove it."""
    usage: Usage = field(default_factory=Usage)
    totals: Usage | None = None
    """The whole session's usage, from a program that counts that way."""
    error: str = ""
    status: int | None = None
    wait: float | None = None

    def show(self, activity: str) -> None:
        show(self.request, activity)

    def show_tool(self, name: str, arguments: object) -> None:
        given = arguments if isinstance(arguments, dict) else {}
        subject = next((str(given[key]) for key in _TELLING_ARGUMENTS if key in given), "")
        self.show(f"{name} {subject.removeprefix(f'{self.request.worktree}/')}")
