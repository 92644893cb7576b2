"""The command that follows a run as it happens."""

import os
import signal
import sys
from contextlib import closing
from pathlib import Path

from typer import Exit, Typer

from turning_git.cli import arguments as a
from turning_git.cli.terminal.output import progress

app = Typer()


@app.command(rich_help_panel="Read")
def watch(run: a.RunArgument = None) -> None:
    """Follow a run live until it stops. Quitting, with q or Ctrl-C, leaves the run going."""
    from turning_git.cli.terminal.status import print_status
    from turning_git.cli.watch.follower import Follower
    from turning_git.coordinator.runs import find_run, read_run

    if sys.stdout.isatty() and os.environ.get("TERM") != "dumb":
        from turning_git.cli.watch.screen import show
    else:
        from turning_git.cli.watch.lines import show

    refs = find_run(run, Path.cwd())
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with closing(Follower(refs)) as follower:
            show(follower)
    except KeyboardInterrupt:
        progress(f"stopped watching; {refs.run} is not affected")
        raise Exit(130) from None
    print_status(read_run(refs), json=False)
