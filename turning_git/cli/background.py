"""Leaving a run's loop going in the background."""

import subprocess
import sys
from time import sleep

from typer import Exit

from turning_git.cli.terminal.output import progress
from turning_git.commands.start.options import Options
from turning_git.store.lock import RunLock
from turning_git.store.repository import RunRefs

_BAD_INPUT_OR_FAILURE = (2, 4)


def detach_loop(refs: RunRefs, budgets: Options | None, flags: list[str]) -> None:
    """Returns once the loop is going. If it cannot start, shows why and exits as it did."""
    for name in ("turns", "usd", "tokens", "minutes"):
        if (cap := getattr(budgets, f"max_{name}", None)) is not None:
            flags = [*flags, f"--max-{name}={cap}"]
    refs.private.mkdir(parents=True, exist_ok=True)
    output = refs.private / "detached.log"
    with output.open("ab") as file:
        start = file.tell()
        loop = subprocess.Popen(
            [sys.executable, "-P", "-m", "turning_git", "resume", refs.run, *flags],
            cwd=refs.repository.checkout,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            start_new_session=True,
        )
    lock = RunLock(refs)
    while loop.poll() is None:
        if (holder := lock.holder()) and holder.pid == loop.pid and holder.recovered:
            break
        sleep(0.02)
    if loop.returncode in _BAD_INPUT_OR_FAILURE:
        progress(output.read_bytes()[start:].decode(errors="replace").strip())
        raise Exit(loop.returncode)
    progress(f"the loop is in the background; its output goes to {output}")
