"""Setting two runs side by side."""

from typing import Annotated

from typer import Argument, Typer

from turning_git.cli import arguments as a
from turning_git.cli.terminal.output import say, say_json, table

app = Typer()


@app.command(rich_help_panel="Read")
def compare(
    first: Annotated[str, Argument(metavar="A", help="A run's name.")],
    second: Annotated[str, Argument(metavar="B", help="Another of the same kind.")],
    json: a.Json = False,
) -> None:
    """Set two quests, or two team runs, side by side."""
    from turning_git.commands.compare import compare
    from turning_git.views.side_by_side import difference_lines, difference_rows, figure_rows

    data = compare(a.recorded_run(first), a.recorded_run(second))
    if json:
        say_json(data)
        return
    parts = [table(figure_rows(data))]
    if data["kind"] == "quest":
        parts += ["\n".join(difference_lines(data)), table(difference_rows(data))]
    say("\n\n".join(filter(None, parts)))
