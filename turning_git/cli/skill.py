"""The `skill` commands."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from turning_git.cli.terminal.output import say

app = Typer()
skill = Typer(no_args_is_help=True, help="Teach the agent that you chat with to use turning.")
app.add_typer(skill, name="skill", rich_help_panel="Other")


@skill.command()
def install(
    user: Annotated[bool, Option("--user", help="In your home, for every project.")] = False,
    force: Annotated[bool, Option("--force", help="Overwrite a copy that was edited.")] = False,
) -> None:
    """Teach Claude Code, Codex, Gemini CLI and opencode to use turning."""
    from turning_git.commands.skill import install_skill
    from turning_git.store.repository import Repository

    root = Path.home() if user else Repository.discover(Path.cwd()).checkout
    say("\n".join(f"installed {path}" for path in install_skill(root, force=force)))
