"""Commands that set a repository up."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Context, Exit, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli.terminal.output import say, say_json, table

app = Typer()


@app.command(rich_help_panel="Start")
def init(
    hooks: Annotated[
        bool,
        Option(
            "--hooks",
            help="Also install git hooks against committing or pushing a run's record by accident.",
        ),
    ] = False,
) -> None:
    """Write a commented `.turning/` for this project. Optional."""
    from turning_git.commands.init import initialise

    say("\n".join(initialise(Path.cwd(), hooks=hooks)))


@app.command(rich_help_panel="Start")
def doctor(json: a.Json = False) -> None:
    """Check git, the agents, the settings and the gate. Calls no model, and so tests no login."""
    from turning_git.commands.doctor import diagnose

    findings = list(diagnose(Path.cwd()))
    is_well = all(finding.ok for finding in findings)
    rows = [[f.label, f.subject, f.detail + (f"; {f.hint}" if f.hint else "")] for f in findings]
    checks = [
        {"subject": f.subject, "ok": f.ok, "detail": f.detail, "hint": f.hint} for f in findings
    ]
    say_json({"ok": is_well, "checks": checks}) if json else say(table(rows))
    raise Exit(0 if is_well else 1)


@app.command(hidden=True, context_settings={"allow_extra_args": True})
def hook(context: Context, name: str) -> None:
    """What the git hooks call."""
    from turning_git.store.hooks import run_hook

    run_hook(name, sys.stdin)
