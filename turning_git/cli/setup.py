"""Commands that set a repository up."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Context, Option, Typer

from turning_git.cli.output import say

app = Typer()
skill = Typer(no_args_is_help=True, help="The skill for interactive agents.")
app.add_typer(skill, name="skill", rich_help_panel="Other")


@app.command(rich_help_panel="Start")
def init(
    hooks: Annotated[
        bool, Option("--hooks", help="Also install git hooks that keep runs from leaking.")
    ] = False,
) -> None:
    """Write a commented `.turning/` for this project. Optional."""
    from turning_git.coordinator.initialising import initialise

    say("\n".join(initialise(Path.cwd(), hooks=hooks)))


@skill.command()
def install(
    user: Annotated[bool, Option("--user", help="In your home, for every project.")] = False,
    force: Annotated[bool, Option("--force", help="Overwrite a copy that was edited.")] = False,
) -> None:
    """Teach Claude Code, Codex, Gemini CLI and opencode to use turning."""
    from turning_git.store.repository import Repository
    from turning_git.system.skill import install_skill

    root = Path.home() if user else Repository.discover(Path.cwd()).checkout
    say("\n".join(f"installed {path}" for path in install_skill(root, force=force)))


@app.command(hidden=True, context_settings={"allow_extra_args": True})
def hook(context: Context, name: str) -> None:
    """What the git hooks call."""
    from turning_git.store.hooks import run_hook

    run_hook(name, sys.stdin)
