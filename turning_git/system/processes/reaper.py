"""Finding and stopping everything that a child process started.

Agents put their shells in other process groups, and those outlive a signal to the agent's. So each
child carries a mark in its environment, which its descendants inherit. The orphan guard runs this
module as a script, so it imports nothing from the package.
"""

import os
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep

import psutil

MARK = "TURNING_OWNER"
GRACE_SECONDS = 3.0


def stop(mark: str, sessions: Collection[int] = (), spare: Collection[int] = ()) -> set[str]:
    """SIGTERM, then SIGKILL, each process whose mark starts with `mark` or that is in `sessions`.

    Returns the files that they had open, and so may have left half written.
    """
    cut_off: set[str] = set()
    warned: set[psutil.Process] = set()
    deadline = monotonic() + GRACE_SECONDS
    # Look again each time: a dying process can still fork.
    while alive := _family(mark, sessions, spare) | set(filter(_is_alive, warned)):
        cut_off |= files_being_written(alive - warned)
        for process in alive:
            with suppress(psutil.Error):
                if monotonic() > deadline:
                    process.kill()
                elif process not in warned:
                    process.terminate()
        warned |= alive
        if monotonic() > deadline + GRACE_SECONDS:
            break  # stuck in the kernel, or not ours to signal
        sleep(0.01)
    return cut_off


def files_being_written(processes: Iterable[psutil.Process]) -> set[str]:
    found: set[str] = set()
    for process in processes:
        with suppress(psutil.Error, OSError):
            # Only Linux tells the mode.
            found |= {f.path for f in process.open_files() if getattr(f, "mode", "w") != "r"}
    return found


def _family(mark: str, sessions: Collection[int], spare: Collection[int]) -> set[psutil.Process]:
    found: set[psutil.Process] = set()
    for pid in psutil.pids():
        if pid in spare or pid == os.getpid():
            continue
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            ours = os.getsid(pid) in sessions or process.environ().get(MARK, "").startswith(mark)
            if ours and process not in found:
                found |= {process, *process.children(recursive=True)}
    return set(filter(_is_alive, found))


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


if __name__ == "__main__":
    owner, report, *leaders = sys.argv[1:]
    Path(report).write_bytes(b"\0".join(map(os.fsencode, stop(owner, set(map(int, leaders))))))
