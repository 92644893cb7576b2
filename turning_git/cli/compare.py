"""Setting two runs side by side."""

from typing import Annotated

from typer import Argument, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli.terminal.output import say, say_json, table
from turning_git.errors import TurningError

app = Typer()


@app.command(rich_help_panel="Read")
def compare(
    names: Annotated[
        list[str] | None, Argument(metavar="A B", help="Two quests, or two team runs.")
    ] = None,
    more: Annotated[
        list[str] | None, Option("--run", metavar="RUN", help="Another way to give A or B.")
    ] = None,
    json: a.Json = False,
) -> None:
    """Show the results of two runs side by side."""
    from turning_git.commands.compare import compare
    from turning_git.views.side_by_side import difference_lines, difference_rows, figure_rows

    if len(runs := [*(names or ()), *(more or ())]) != 2:
        hint = "name them, as in `turning compare before after`; `turning runs` lists them"
        raise TurningError(f"compare takes two runs, and got {len(runs)}", hint=hint)
    data = compare(*map(a.recorded_run, runs))
    if json:
        say_json(data)
        return
    parts = [table(figure_rows(data))]
    if data["kind"] == "quest":
        parts += ["\n".join(difference_lines(data)), table(difference_rows(data))]
    say("\n\n".join(filter(None, parts)))
