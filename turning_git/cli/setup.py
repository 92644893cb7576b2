"""Commands that set a repository up."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Context, Exit, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli.output import say, say_json, table

app = Typer()
skill = Typer(no_args_is_help=True, help="The skill for interactive agents.")


@app.command(rich_help_panel="Start")
def init(
    hooks: Annotated[
        bool, Option("--hooks", help="Also install git hooks that keep runs from leaking.")
    ] = False,
) -> None:
    """Write a commented `.turning/` for this project. Optional."""
    from turning_git.coordinator.initialising import initialise

    say("\n".join(initialise(Path.cwd(), hooks=hooks)))


@app.command(rich_help_panel="Start")
def doctor(json: a.Json = False) -> None:
    """Check git, the agents, the settings and the gate. Spends no tokens, so tries no login."""
    from dataclasses import asdict

    from turning_git.coordinator.diagnosing import diagnose

    findings = list(diagnose(Path.cwd()))
    is_well = all(finding.ok for finding in findings)
    rows = [
        ["ok" if f.ok else "FAULT", f.subject, f.detail + (f"; {f.hint}" if f.hint else "")]
        for f in findings
    ]
    say_json({"ok": is_well, "checks": list(map(asdict, findings))}) if json else say(table(rows))
    raise Exit(0 if is_well else 1)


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
