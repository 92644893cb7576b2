"""Commands that begin a run."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli.terminal.output import progress, say, say_json
from turning_git.errors import TurningError

app = Typer()
_PANEL = "Start"
_START_HELP = "Create a run and its worktree, but start no agent. `turning resume` does that."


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
    from turning_git.cli.loop import drive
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
    best_of: a.BestOf = None,
    limit: Annotated[int, Option(min=0, help="How many turns to list.")] = 1000,
    json: a.Json = False,
) -> None:
    """Show a team's members and the order of their turns. Needs no repository and no agent."""
    from turning_git.language.parser import parse_with_goal
    from turning_git.views.plan import plan_data, plan_text

    team = parse_with_goal(*a.read_expression(expression, goal, best_of)[:2])
    say_json(plan_data(team, limit)) if json else say(plan_text(team, limit))


def _begin(
    context: Context,
    expression: Annotated[str | None, Argument(metavar="[EXPR]", help=a.EXPRESSION_HELP)] = None,
    goal: a.Goal = None,
    issue: Annotated[
        str | None,
        Option(
            metavar="N|URL",
            help="Take the goal from this issue and its comments.",
            rich_help_panel=a.WORK,
        ),
    ] = None,
    pr: Annotated[
        bool, Option("--pr", help="At the end, open a pull request.", rich_help_panel=a.WORK)
    ] = False,
    name: a.Name = None,
    agent: a.AgentName = None,
    best_of: a.BestOf = None,
    jobs: a.Jobs = None,
    reviews: a.Reviews = None,
    base: a.Base = None,
    dirty: a.Dirty = False,
    setup: a.Setup = None,
    checks: a.Checks = None,
    quick_checks: a.QuickChecks = None,
    no_new_failures: a.NoNewFailures = False,
    prove: a.Prove = False,
    directory: a.Directory = None,
    protect: a.Protect = None,
    gate: a.Gate = None,
    until_pass: a.UntilPass = False,
    all_rounds: a.AllRounds = False,
    max_turns: a.MaxTurns = None,
    max_usd: a.MaxUsd = None,
    max_tokens: a.MaxTokens = None,
    max_minutes: a.MaxMinutes = None,
    sandbox: a.Sandbox = None,
    detach: a.Detach = False,
    temporal: a.Temporal = None,
    remote: a.Remote = None,
    json: a.Json = False,
) -> None:
    from dataclasses import replace

    from turning_git.cli.terminal.progress import Terminal
    from turning_git.cli.terminal.status import print_status
    from turning_git.commands.start.create import start
    from turning_git.coordinator.runs import read_run

    is_for_fleet = temporal is not None or remote is not None
    if pr and (detach or is_for_fleet or context.info_name != "run"):
        hint = "leave it out, and use `turning pr` when the run has ended"
        raise TurningError("--pr needs a run that is driven here, to its end", hint=hint)
    if expression is None and issue is None:
        hint = 'give an expression, plain words or --issue N, as in `turning run "fix the bug"`'
        raise TurningError("there is nothing to run", hint=hint)
    options, forge = a.options_of(context, gate=gate), None
    if issue is not None or pr:
        from turning_git.commands.start.issue import with_forge

        options, forge = with_forge(options, issue, Path.cwd(), Terminal())
    text, goal, is_ours = a.read_expression(
        "default" if expression is None else expression, options.goal, best_of
    )
    options = replace(options, goal=goal, is_shipped_team=is_ours)
    if is_for_fleet:
        from turning_git.cli.fleet import FleetCommands

        follow = context.info_name == "run" and not detach
        FleetCommands(temporal, remote, follow=follow, json=json).run(text, options)
    refs = start(text, options, Path.cwd(), Terminal())
    if pr and forge:
        from turning_git.cli.loop import exit_with_status
        from turning_git.commands.pr import run_and_open

        exit_with_status(refs, partial(run_and_open, refs, forge), json=json)
    if context.info_name == "run" or detach:
        from turning_git.cli.loop import drive

        drive(refs, json=json, detach=detach)
    else:
        print_status(read_run(refs), json=json)


app.command(
    "run",
    rich_help_panel=_PANEL,
    help="Have a team of agents work on a goal, and judge the result.",
    epilog="""`turning run 't("Fix it", 3, claude:builder, codex:critic)' --check 'pytest -q'`""",
)(_begin)
app.command("start", rich_help_panel=_PANEL, help=_START_HELP)(_begin)


@app.command(
    rich_help_panel=_PANEL,
    epilog='`turning review "Is it safe to ship?" --diff main...origin/fix --with claude,codex`',
)
def review(
    context: Context,
    question: Annotated[
        str | None, Argument(help="What to decide, or @FILE. Optional with --pr.")
    ] = None,
    mode: Annotated[
        str,
        Option(
            help="debate (each agent argues one view) or converge (they test premises).",
            rich_help_panel=a.WORK,
        ),
    ] = "debate",
    diff: Annotated[
        str | None,
        Option(
            metavar="A...B",
            help="Review what B changes since A, without checking it out.",
            rich_help_panel=a.WORK,
        ),
    ] = None,
    pr: Annotated[
        str | None,
        Option(
            metavar="N|URL", help="Review a pull request, in the sandbox.", rich_help_panel=a.WORK
        ),
    ] = None,
    post: Annotated[
        bool,
        Option(
            "--post", help="Post the findings on the pull request's lines.", rich_help_panel=a.WORK
        ),
    ] = False,
    rounds: Annotated[
        int,
        Option(
            min=1, help="How many rounds the agents take. Default: 3.", rich_help_panel=a.LIMITS
        ),
    ] = 3,
    lenses: Annotated[
        str,
        Option(
            metavar="A,B",
            help="The points of view. Default for a debate: correctness, simplicity, operations.",
            rich_help_panel=a.AGENTS,
        ),
    ] = "",
    agents: Annotated[
        str,
        Option(
            "--with",
            metavar="A,B",
            help="The agents to share the points of view among.",
            rich_help_panel=a.AGENTS,
        ),
    ] = "",
    agent: Annotated[
        str | None,
        Option(metavar="NAME", help="One agent for every point of view.", rich_help_panel=a.AGENTS),
    ] = None,
    fail_on: Annotated[
        str | None,
        Option(
            metavar="SEVERITY",
            help="Exit 1 if a finding is at least this severe: critical, high, medium or low.",
        ),
    ] = None,
    name: a.Name = None,
    base: a.Base = None,
    dirty: a.Dirty = False,
    sandbox: a.Sandbox = None,
    max_usd: a.MaxUsd = None,
    max_tokens: a.MaxTokens = None,
    max_minutes: a.MaxMinutes = None,
    detach: a.Detach = False,
    json: a.Json = False,
) -> None:
    """Have agents review code or settle a question, with quotes that are checked."""
    from turning_git.cli.fail_on import failing_on, failing_severities
    from turning_git.cli.loop import drive
    from turning_git.cli.review_flags import posting, pull_to_review, question_of
    from turning_git.cli.terminal.progress import Terminal
    from turning_git.commands.review import ReviewOptions, start_review

    severities = failing_severities(fail_on, detach=detach)
    options = a.options_of(context)
    pull = pull_to_review(pr, diff, options, post=post, detach=detach)
    protocol = ReviewOptions(
        mode=mode, rounds=rounds, lenses=_names(lenses), agents=_names(agents), diff=diff, pull=pull
    )
    refs = start_review(question_of(question, pull), protocol, options, Terminal())
    with failing_on(severities, refs), posting(pull if post else None, refs):
        drive(refs, json=json, detach=detach)


def _names(typed: str) -> list[str]:
    words = (name.split() for name in typed.replace(";", ",").split(","))
    return ["-".join(name) for name in words if name]


@app.command(rich_help_panel=_PANEL)
def scan(
    context: Context,
    quest: Annotated[Path, Argument(metavar="QUEST.md", help="The quest's file.")],
    name: Annotated[str | None, Option(help="The run's name. Default: the file's.")] = None,
    base: a.Base = None,
    dirty: a.Dirty = False,
    agent: Annotated[
        str | None, Option(metavar="NAME", help="Use this agent in place of the one in the file.")
    ] = None,
    update: Annotated[
        bool, Option("--update", help="Take in the file's new task, gate, agents and rows.")
    ] = False,
    rejudge: Annotated[
        bool, Option("--rejudge", help="With --update, judge the recorded answers again.")
    ] = False,
    setup: a.Setup = None,
    checks: a.Checks = None,
    protect: a.Protect = None,
    sandbox: a.Sandbox = None,
    shards: Annotated[
        int | None,
        Option(
            min=1,
            max=10_000,
            help="Split the items among this many runs, for a fleet.",
            rich_help_panel=a.PLACE,
        ),
    ] = None,
    temporal: a.Temporal = None,
    remote: a.Remote = None,
    json: a.Json = False,
) -> None:
    """Create or update a quest: one task for each item of a list. `turning loop` works on it."""
    from dataclasses import asdict

    from turning_git.cli.terminal.progress import Warnings
    from turning_git.cli.terminal.status import print_status
    from turning_git.commands.scan.create import scan
    from turning_git.coordinator.runs import read_run
    from turning_git.views.quest.changes import change_lines
    from turning_git.views.text import counted

    options = a.options_of(context)
    if shards or temporal is not None or remote is not None:
        from turning_git.cli.fleet import FleetCommands

        if update or rejudge:
            hint = "pause the quest, and run this without --shards, --temporal and --remote"
            raise TurningError("a fleet cannot --update", hint=hint)
        FleetCommands(temporal, remote, follow=False, json=json).scan(quest, shards, options)
        return
    refs, changes = scan(quest, options, Path.cwd(), Warnings(), update=update, rejudge=rejudge)
    progress(
        "\n".join(change_lines(changes)) if update else f"added {counted(changes.added, 'item')}"
    )
    amended = {"changes": asdict(changes)} if update else {}
    print_status(read_run(refs), json=json, added=changes.added, **amended)
