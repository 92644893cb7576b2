"""The `worker` command."""

from typing import Annotated

from typer import Option, Typer

app = Typer()


@app.command(
    rich_help_panel="Other", epilog="`turning worker --temporal localhost:7233 --remote origin`"
)
def worker(
    temporal: Annotated[str, Option(metavar="HOST:PORT", help="The Temporal server.")],
    remote: Annotated[
        str, Option(metavar="URL", help="The git remote. Whoever can push to it is trusted.")
    ],
    runs: Annotated[int, Option(min=1, max=1000, help="How many runs to drive at once.")] = 1,
) -> None:
    """Drive a fleet's runs on this machine, until stopped. Needs the `fleet` extra."""
    from turning_git.cli.fleet import require_fleet

    require_fleet(temporal)

    from turning_git.cli.terminal.progress import Labelled, Warnings
    from turning_git.fleet.temporal.worker import serve

    serve(temporal, remote, runs, Warnings(), Labelled)
