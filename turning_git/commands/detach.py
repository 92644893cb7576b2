"""Running a command that drives a run in the background, where it outlives its caller."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile
from threading import Thread
from time import sleep
from typing import NamedTuple

from turning_git.commands.start.options import Options
from turning_git.errors import OperationalError, TurningError
from turning_git.record.definition import Budget
from turning_git.store.lock import RunLock
from turning_git.store.repository import RunRefs


class Detached(NamedTuple):
    log: Path
    """Where its output goes."""
    exit_code: int | None
    """None while it runs."""
    output: str
    """What it has printed so far."""

    @property
    def could_not_start(self) -> bool:
        return self.exit_code in (TurningError.exit_code, OperationalError.exit_code)


def start_detached(refs: RunRefs, arguments: Sequence[str], stdin: str = "") -> Detached:
    """Start `turning ARGUMENTS`. Returns once it is driving the run, or has ended."""
    refs.private.mkdir(parents=True, exist_ok=True)
    log = refs.private / "detached.log"
    with log.open("ab") as output, TemporaryFile() as given:
        start = output.tell()
        given.write(stdin.encode())
        given.seek(0)
        driver = subprocess.Popen(
            [sys.executable, "-P", "-m", "turning_git", *arguments],
            cwd=refs.repository.checkout,
            stdin=given,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    lock = RunLock(refs)
    while (exit_code := driver.poll()) is None:
        if (holder := lock.holder()) and holder.pid == driver.pid and holder.recovered:
            Thread(target=driver.wait, daemon=True).start()  # or a server would gather zombies
            break
        sleep(0.02)
    return Detached(log, exit_code, log.read_bytes()[start:].decode(errors="replace").strip())


def budget_flags(budgets: Options) -> list[str]:
    caps = {name: getattr(budgets, f"max_{name}") for name in Budget.__struct_fields__}
    return [f"--max-{name}={cap}" for name, cap in caps.items() if cap is not None]
