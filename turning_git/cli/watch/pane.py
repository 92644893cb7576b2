"""A titled list of rows that fits itself to the height that it is given."""

from collections.abc import Callable
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.rule import Rule
from rich.text import Text

from turning_git.views.text import plain


def row(*parts: str | tuple[str, str]) -> Text:
    """One line, from texts with or without a style. All that is drawn passes through here."""
    line = Text(no_wrap=True, overflow="ellipsis")
    for part in parts:
        text, style = (part, "") if isinstance(part, str) else part
        line.append(plain(text).replace("\n", " "), style)
    return line


@dataclass(frozen=True)
class Pane:
    title: str
    length: int
    row_at: Callable[[int], Text]
    """Asked only for the rows that show."""
    focus: int = 0
    """The row to keep in the middle."""
    pinned: tuple[int, ...] = ()
    """Rows that stay at the top once they would have scrolled off."""

    @classmethod
    def of(cls, title: str, rows: list[Text], *, focus: int = 0) -> "Pane":
        return cls(title, len(rows), rows.__getitem__, focus)

    @property
    def height(self) -> int:
        return self.length + 1

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Rule(row((self.title, "bold")), align="left", style="dim")
        yield from map(self.row_at, self._showing((options.height or self.height) - 1))

    def _showing(self, room: int) -> list[int]:
        first = max(min(self.focus - room // 2, self.length - room), 0)
        showing = list(range(first, min(first + room, self.length)))
        for position, index in enumerate(self.pinned[: room // 2]):
            if position < len(showing) and index < showing[position]:
                showing[position] = index
        return showing
