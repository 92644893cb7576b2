"""The `scan` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli.terminal.output import progress

app = Typer()


@app.command(rich_help_panel="Start")
def scan(
    quest: Annotated[Path, Argument(metavar="QUEST.md", help="The quest's file.")],
    name: Annotated[str | None, Option(help="The run's name. Default: the file's.")] = None,
    base: a.Base = None,
    dirty: a.Dirty = False,
    agent: Annotated[str | None, Option(metavar="NAME", help="In place of `agent`.")] = None,
    setup: a.Setup = None,
    check: a.Checks = None,
    protect: a.Protect = None,
    shards: Annotated[
        int | None, Option(min=1, max=10_000, help="Deal the items out to this many runs.")
    ] = None,
    temporal: a.Temporal = None,
    remote: a.Remote = None,
    json: a.Json = False,
) -> None:
    """Create a quest, or add new items to it. `turning loop` then works through them."""
    from turning_git.cli.terminal.progress import Warnings
    from turning_git.cli.terminal.status import print_status
    from turning_git.commands import scan
    from turning_git.commands.start.options import Options
    from turning_git.coordinator.runs import read_run
    from turning_git.views.text import counted

    options = Options(
        name=name,
        base=base,
        dirty=dirty,
        agent=agent,
        setup=setup,
        checks=tuple(check or ()),
        protect=tuple(protect or ()),
    )
    if shards or temporal is not None or remote is not None:
        from turning_git.cli.fleet import FleetCommands

        FleetCommands(temporal, remote, follow=False, json=json).scan(quest, shards, options)
        return
    refs, added = scan.scan(quest, options, Warnings())
    progress(f"added {counted(added, 'item')}")
    print_status(read_run(refs), json=json, added=added)
