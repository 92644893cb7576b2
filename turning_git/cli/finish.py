"""Commands for when the turns are over."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli.terminal.output import progress, say, say_json
from turning_git.errors import TurningError

app = Typer()
_PANEL = "Finish"


@app.command(rich_help_panel=_PANEL, epilog="`turning land --branch fix/login`")
def land(
    run: a.RunArgument = None,
    message: Annotated[str | None, Option("--message", "-m", help="The commit's message.")] = None,
    keep_turns: Annotated[
        bool, Option("--keep-turns", help="Make a commit for each turn, not one for all.")
    ] = False,
    branch: Annotated[
        str | None, Option(metavar="NAME", help="Commit on this new branch, and leave yours alone.")
    ] = None,
    update: Annotated[
        bool, Option("--update", help="With --branch, add a commit to the branch if it exists.")
    ] = False,
    sync: Annotated[
        bool, Option("--sync", help="First `sync`, so that the team resolves conflicts.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Land work that has not passed.")] = False,
    json: a.Json = False,
) -> None:
    """Put a run's work on your branch as one commit of your own."""
    from turning_git.cli.terminal.progress import Terminal, Warnings
    from turning_git.cli.terminal.status import print_status
    from turning_git.commands import land
    from turning_git.commands.sync import sync_and_land
    from turning_git.coordinator.orders.delivery import require_user
    from turning_git.coordinator.runs import find_run, read_run

    require_user("land")
    if message is not None and keep_turns:
        raise TurningError("--keep-turns keeps each turn's own message", hint="leave out -m")
    if update and branch is None:
        raise TurningError("--update needs a branch to update", hint="add --branch NAME")
    refs = find_run(run, Path.cwd())
    options = land.LandOptions(
        message=message, keep_turns=keep_turns, branch=branch, update=update, force=force
    )
    outcome = (
        sync_and_land(refs, options, Terminal()) if sync else land.land(refs, options, Warnings())
    )
    if outcome is None:
        progress("nothing was landed\n")
        raise Exit(print_status(read_run(refs), json=json))
    say_json(read_run(refs).summary()) if json else say(outcome)


@app.command(rich_help_panel=_PANEL, epilog="`turning fork --at 4 --agent critic=gemini`")
def fork(
    run: a.RunArgument = None,
    at: Annotated[int | None, Option(metavar="TURN", help="Keep the turns up to this one.")] = None,
    failed: Annotated[
        bool, Option("--failed", help="Take only those items of a quest that did not pass.")
    ] = False,
    name: a.Name = None,
    agent: Annotated[
        list[str] | None,
        Option(
            metavar="[WHO=]NAME",
            help="Use another agent for every member, or only for WHO. Repeatable.",
        ),
    ] = None,
    json: a.Json = False,
) -> None:
    """Copy a run as it was after some turn, to go on differently from there."""
    from turning_git.cli.terminal.progress import Warnings
    from turning_git.cli.terminal.status import print_status
    from turning_git.commands import fork
    from turning_git.coordinator.runs import open_run, read_run

    if failed == (at is not None):
        raise TurningError("say where to fork", hint="give either --at TURN or --failed")
    if at is None:
        refs = fork.fork_failed(open_run(run), name, agent or (), Warnings())
    else:
        refs = fork.fork(open_run(run), at, name, agent or (), Warnings())
    print_status(read_run(refs), json=json)


@app.command(rich_help_panel=_PANEL)
def remove(
    run: a.RunArgument = None,
    purge: Annotated[bool, Option("--purge", help="Delete its branches and tags too.")] = False,
    force: Annotated[bool, Option("--force", help="Even if that loses work.")] = False,
) -> None:
    """Delete a run's worktree. Its record is kept, with any edits that you made there."""
    from turning_git.cli.terminal.progress import Warnings
    from turning_git.commands import remove
    from turning_git.coordinator.orders.delivery import require_user
    from turning_git.coordinator.runs import find_run

    require_user("remove")
    refs = find_run(run, Path.cwd(), fetch=not (purge and force))
    remove.remove(refs, Warnings(), purge=purge, force=force)
    kept = f"its worktree is gone; the record stays on turning/{refs.run}/log"
    say(f"{refs.run}: {'purged' if purge else kept}")


@app.command(rich_help_panel=_PANEL, epilog="`turning clean --purge --older-than 7d --dry-run`")
def clean(
    purge: Annotated[bool, Option("--purge", help="Delete their branches and tags too.")] = False,
    older_than: Annotated[
        str | None, Option(metavar="AGE", help="Only runs that have been idle this long, as in 7d.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would be removed.")] = False,
    json: a.Json = False,
) -> None:
    """Remove the worktrees of the runs that have landed or were cancelled."""
    from dataclasses import asdict

    from turning_git.cli.terminal.progress import Warnings
    from turning_git.commands.clean import clean
    from turning_git.coordinator.orders.delivery import require_user
    from turning_git.views.text import one_line

    require_user("clean")
    done = list(clean(Path.cwd(), Warnings(), purge=purge, older_than=older_than, dry_run=dry_run))
    verb = "would remove" if dry_run else "removed"
    acts = {
        "run": f"{verb} its worktree, branches and tags",
        "worktree": f"{verb} its worktree",
        None: "kept",
    }
    lines = [f"{each.run}: {acts[each.removed]}, as {one_line(each.why, 300)}" for each in done]
    say_json([asdict(each) for each in done]) if json else say(
        "\n".join(lines) or "nothing to clean"
    )


@app.command(rich_help_panel=_PANEL)
def verify(run: a.RunArgument = None, json: a.Json = False) -> None:
    """Check that a run's record is undamaged, or name the first bad commit."""
    from turning_git.commands.verify.log import Fault, verify
    from turning_git.coordinator.runs import find_shards, read_run

    name, all_refs = find_shards(run, Path.cwd())
    try:
        runs = [read_run(refs) for refs in all_refs]
        count = sum(map(verify, runs))
    except Fault as fault:
        if json:
            say_json({"run": name, "ok": False, "commit": fault.commit, "error": str(fault)})
        raise
    sound = f"{name} is sound: its {count:,} events agree with its commits, files, code and tags"
    if any(run.state.started.format == 1 for run in runs):
        sound += (
            "\nRelease 1 kept no checksums, so the files that it wrote were checked only in part."
        )
    say_json({"run": name, "ok": True, "events": count}) if json else say(sound)
