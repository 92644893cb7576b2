"""Commands that begin a run."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli.drive import drive
from turning_git.cli.terminal.output import progress, say, say_json

app = Typer()
_PANEL = "Start"


@app.command(rich_help_panel=_PANEL)
def demo(
    directory: Annotated[
        Path | None, Argument(metavar="[DIR]", help="A new folder. Default: a temporary one.")
    ] = None,
    agent: Annotated[
        str | None, Option(metavar="NAME", help="Use a real agent, such as claude.")
    ] = None,
    json: a.Json = False,
) -> None:
    """Watch a scripted team fix a real bug in a new repository. Needs no key."""
    from turning_git.cli.terminal.progress import Terminal
    from turning_git.commands.demo import start_demo

    refs = start_demo(directory, agent, Terminal())
    try:
        drive(refs, json=json)
    finally:
        progress(f"\nThese commands work in the demo's repository: cd {refs.repository.checkout}")


@app.command(rich_help_panel=_PANEL)
def plan(
    expression: a.Expression,
    goal: a.Goal = None,
    limit: Annotated[int, Option(min=0, help="How many turns to list.")] = 1000,
    json: a.Json = False,
) -> None:
    """Show a team's tree, counts and schedule. Needs no repository and no agent."""
    from turning_git.language.parser import parse_with_goal
    from turning_git.views.plan import plan_data, plan_text

    team = parse_with_goal(*a.read_expression(expression, goal))
    say_json(plan_data(team, limit)) if json else say(plan_text(team, limit))


def _begin(
    context: Context,
    expression: a.Expression,
    goal: a.Goal = None,
    name: a.Name = None,
    base: a.Base = None,
    dirty: a.Dirty = False,
    agent: a.AgentName = None,
    setup: a.Setup = None,
    check: a.Checks = None,
    protect: a.Protect = None,
    gate: a.Gate = None,
    review: a.Reviews = None,
    until_pass: a.UntilPass = False,
    max_turns: a.MaxTurns = None,
    max_usd: a.MaxUsd = None,
    max_tokens: a.MaxTokens = None,
    max_minutes: a.MaxMinutes = None,
    detach: a.Detach = False,
    temporal: a.Temporal = None,
    remote: a.Remote = None,
    json: a.Json = False,
) -> None:
    from turning_git.cli.terminal.progress import Terminal
    from turning_git.cli.terminal.status import print_status
    from turning_git.commands.start.create import start
    from turning_git.commands.start.options import Options
    from turning_git.coordinator.runs import read_run

    text, goal = a.read_expression(expression, goal)
    options = Options(
        goal=goal,
        name=name,
        base=base,
        dirty=dirty,
        agent=agent,
        setup=setup,
        checks=check or (),
        protect=protect or (),
        gate=gate,
        reviews=review or (),
        until_pass=until_pass,
        max_turns=max_turns,
        max_usd=max_usd,
        max_tokens=max_tokens,
        max_minutes=max_minutes,
    )
    if temporal is not None or remote is not None:
        from turning_git.cli.fleet import FleetCommands

        follow = context.info_name == "run" and not detach
        FleetCommands(temporal, remote, follow=follow, json=json).run(text, options)
    refs = start(text, options, Path.cwd(), Terminal())
    if context.info_name == "run" or detach:
        drive(refs, json=json, detach=detach)
    else:
        print_status(read_run(refs), json=json)


app.command(
    "run",
    rich_help_panel=_PANEL,
    help="Start a team and drive it to the end.",
    epilog="""`turning run 't("Fix it", 3, claude:builder, codex:critic)' --check 'pytest -q'`""",
)(_begin)
app.command("start", rich_help_panel=_PANEL, help="Create a run and its worktree; launch nobody.")(
    _begin
)
