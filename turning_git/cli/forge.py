"""Commands for pull requests."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli.terminal.output import progress, say, say_json, status_line

app = Typer()
_PANEL = "Finish"


@app.command(rich_help_panel=_PANEL)
def pr(
    run: a.RunArgument = None,
    branch: Annotated[
        str | None, Option(metavar="NAME", help="The branch to push. Default: pr/RUN.")
    ] = None,
    target: Annotated[
        str | None,
        Option(
            metavar="BRANCH",
            help="The branch to merge into. Default: the one that the run began on.",
        ),
    ] = None,
    trust: a.Trust = False,
    json: a.Json = False,
) -> None:
    """Push a run's work, and open or update its pull request. Prints the address."""
    from turning_git.cli.terminal.progress import Terminal
    from turning_git.commands.forge_session import connect
    from turning_git.commands.pr import pr
    from turning_git.coordinator.orders.delivery import require_user
    from turning_git.coordinator.runs import find_run, read_run

    require_user("pr")
    refs = find_run(run, Path.cwd())
    url = pr(refs, connect(refs.repository), Terminal(), branch=branch, target=target, trust=trust)
    status_line("")
    say_json(read_run(refs).summary()) if json else say(url)


@app.command(rich_help_panel=_PANEL)
def follow(
    run: a.RunArgument = None,
    once: Annotated[bool, Option("--once", help="Deal with what is there now, and stop.")] = False,
    rounds: Annotated[
        int, Option(min=0, help="Answer feedback at most this many times. Default: 5.")
    ] = 5,
    every: Annotated[
        float,
        Option(min=0.1, max=86_400, metavar="SECONDS", help="How often to look. Default: 60."),
    ] = 60,
    sandbox: Annotated[
        bool | None,
        Option(
            "--sandbox/--no-sandbox",
            help="Work in the sandbox. Default: yes, unless the run began with --no-sandbox.",
        ),
    ] = None,
    trust: a.Trust = False,
    json: a.Json = False,
) -> None:
    """Answer a pull request's reviews, failed CI and conflicts, until it is merged or closed."""
    from turning_git.cli.terminal.progress import Terminal
    from turning_git.cli.terminal.status import print_status
    from turning_git.commands.follow.loop import Follower, FollowOptions
    from turning_git.commands.forge_session import connect
    from turning_git.coordinator.orders.delivery import require_user
    from turning_git.coordinator.runs import find_run, read_run

    require_user("follow")
    refs = find_run(run, Path.cwd())
    options = FollowOptions(once=once, rounds=rounds, seconds=every, sandbox=sandbox, trust=trust)
    forge = connect(refs.repository)
    if not once:
        progress(f"following the pull request of {refs.run}, every {every:g} s; Ctrl-C stops")
    outcome = Follower(refs, forge, options, Terminal()).follow()
    status_line("")
    progress("the pull request has nothing new to act on\n" if outcome == "idle" else "")
    code = print_status(read_run(refs), json=json)
    raise Exit({"merged": 0, "idle": 0, "closed": 1}.get(outcome, code))
