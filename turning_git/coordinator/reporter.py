"""How a run tells whoever is watching what it is doing."""

from turning_git.record.events import Event
from turning_git.record.state import State


class Reporter:
    """Says nothing. `activity` may be called from any thread."""

    def committed(self, state: State, event: Event, subject: str) -> None: ...

    def activity(self, line: str) -> None: ...

    def note(self, text: str) -> None: ...

    def waiting(self, text: str, seconds: float) -> None:
        self.note(text)

    def warn(self, text: str) -> None: ...
