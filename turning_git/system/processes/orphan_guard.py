"""A process that outlives ours, to stop our children if we are killed."""

import fcntl
import hashlib
import os
import subprocess
import sys
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from threading import Lock

from turning_git.system.processes import reaper

# Each line lists the sessions now running. The pipe closes when we end, however we end.
# It is a shell, so that Python starts only when there is something to stop.
_SCRIPT = """
while read -r line; do sessions=$line; done
: > "$1"
[ -n "$sessions" ] || exit 0
exec "$2" -P "$3" "$4" "$1" $sessions
"""


class OrphanGuard:
    """For whoever holds a run's private folder. Making one stops the last holder's children."""

    def __init__(self, folder: Path) -> None:
        family = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
        self.mark = f"{family}.{uuid.uuid4().hex[:8]}"
        self._report = folder / "cut-off"
        self._lock = (folder / "warden.lock").open("wb")
        self._shell: subprocess.Popen[bytes] | None = None
        self._sessions: dict[str, int] = {}
        self._one_at_a_time = Lock()
        # An earlier guard holds this lock until its work is done.
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        self.cut_off = reaper.stop(family)
        """Files that the last holder's children were writing when they were stopped."""
        self.last_holder_gone_ns: int | None = None
        """When the last of them was gone. Whatever was written after that, a person wrote."""
        with suppress(FileNotFoundError):
            self.last_holder_gone_ns = self._report.stat().st_mtime_ns
            self.cut_off |= set(os.fsdecode(self._report.read_bytes()).split("\0"))

    def forget_last_holder(self) -> None:
        self._report.unlink(missing_ok=True)

    def track(self, mark: str, session: int | None) -> None:
        """Note, from any thread, that a child is running in a session, or with None has ended."""
        with self._one_at_a_time:
            if session is None:
                del self._sessions[mark]
            else:
                self._sessions[mark] = session
            self._tell_shell(self._sessions.values())

    def _tell_shell(self, sessions: Iterable[int]) -> None:
        if self._shell is None:
            words = [self._report, sys.executable, reaper.__file__, self.mark]
            self._shell = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT, "turning-orphan-guard", *map(str, words)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                cwd="/",
                pass_fds=[self._lock.fileno()],
                start_new_session=True,
            )
        assert self._shell.stdin
        with suppress(BrokenPipeError):
            self._shell.stdin.write(" ".join(map(str, sessions)).encode() + b"\n")

    def close(self) -> None:
        if self._shell:
            self._shell.communicate()
        self._lock.close()
