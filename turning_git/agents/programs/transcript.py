"""What a program has told us so far about one attempt."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from turning_git.agents.diagnosis import diagnose
from turning_git.agents.prices import priced
from turning_git.agents.programs.session_file import SessionFile
from turning_git.agents.protocol import Reply, Request
from turning_git.agents.replies import show
from turning_git.agents.usage import added, since, went_down
from turning_git.record.agents import Failure, Trouble, Usage

_TELLING_ARGUMENTS = ("command", "file_path", "filePath", "target_file", "pattern", "path", "url")
_LONGEST_OWN_WAIT = 60
"""No program backs off for longer by itself, so a longer wait is one that a provider asked for."""


class Stop(Exception):
    """Ends a program that should not go on."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class SessionLost(Stop):
    """The program is about to work without the session that it was told to resume."""

    def __init__(self, cause: str) -> None:
        super().__init__(Failure("session_lost", cause))


@dataclass
class Transcript:
    request: Request
    session: str | None = None
    session_file: SessionFile = field(default_factory=SessionFile)
    text: str = ""
    answered: bool = False
    """The program said that the turn ended well. Exit code 0 does not prove it."""
    compacted: bool = False
    model: str | None = None
    """The one that last spoke for the agent itself, and not for a subagent."""
    responses: dict[str, Usage] = field(default_factory=dict)
    """What each response of a model used, by its id."""
    usage: Usage | None = None
    """The program's own sum for the attempt, which it gives only at the end."""
    totals: Usage | None = None
    """The whole session's usage, from a program that counts that way."""
    error: str = ""
    kind: Trouble | None = None
    """Of the error, from a program that names it."""
    status: int | None = None
    wait: float | None = None
    retrying: Failure | None = None
    """The refusal that the program is sitting out."""

    def show(self, activity: str) -> None:
        show(self.request, activity)

    def show_tool(self, name: str, arguments: object) -> None:
        given = arguments if isinstance(arguments, dict) else {}
        subject = next((str(given[key]) for key in _TELLING_ARGUMENTS if key in given), "")
        self.show(f"{name} {subject.removeprefix(f'{self.request.worktree}/')}")

    def count(self, response: str, usage: Usage) -> None:
        """A program may tell of one response several times."""
        self.responses[response], self.retrying = priced(self.request.agent, usage), None
        self.request.report(self.so_far())

    def note_compaction(self) -> None:
        self.compacted = True
        self.show("compacted its context")
        self.request.report(self.so_far())

    def note_retry(self, error: str, status: int | None, seconds: float) -> None:
        """The run takes over a long wait, since it shows it and does not count it as a time-out."""
        if seconds > _LONGEST_OWN_WAIT:
            raise Stop(self.diagnose(error, 429, seconds))
        self.retrying = self.diagnose(error, status, seconds)
        self.show(f"retrying in {seconds:.0f} s: {error}")

    def diagnose(self, error: str, status: int | None, wait: float | None) -> Failure:
        return diagnose(error, status, wait, resuming=self.request.session is not None)

    def so_far(self) -> Reply:
        meter = self.request.meter if self.request.session else Usage()
        usage = self.usage or added(self.responses.values())
        if self.totals:
            is_usable = usage == Usage() or not went_down(meter, self.totals)
            usage, meter = since(meter, self.totals) if is_usable else usage, self.totals
        elif meter != Usage():
            # The next totals will hold this too, and it must not count twice.
            meter = added([meter, usage])
        usage = replace(usage, model=self.model or usage.model)
        return Reply(self.text, self.session, usage, meter, compacted=self.compacted)
