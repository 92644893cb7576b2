"""Commands that set a repository up."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Context, Option, Typer

from turning_git.cli.output import say

app = Typer()


@app.command(rich_help_panel="Start")
def init(
    hooks: Annotated[
        bool, Option("--hooks", help="Also install git hooks that keep runs from leaking.")
    ] = False,
) -> None:
    """Write a commented `.turning/` for this project. Optional."""
    from turning_git.coordinator.initialising import initialise

    say("\n".join(initialise(Path.cwd(), hooks=hooks)))


@app.command(hidden=True, context_settings={"allow_extra_args": True})
def hook(context: Context, name: str) -> None:
    """What the git hooks call."""
    from turning_git.store.hooks import run_hook

    run_hook(name, sys.stdin)
