"""Running a child so that it cannot hang us, flood us or outlive us."""

import errno
import os
import resource
import selectors
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from time import monotonic
from typing import IO

import psutil

from turning_git.errors import Interrupted
from turning_git.system.files import naming
from turning_git.system.processes import reaper
from turning_git.system.processes.orphan_guard import OrphanGuard
from turning_git.system.processes.stream import Stream
from turning_git.system.sandbox.confinement import Confinement
from turning_git.system.sandbox.explain import likely_cause
from turning_git.system.sandbox.launch import complaint_in, confined
from turning_git.system.sandbox.unmountable import restored_text

_NO_SESSION_YET = -1
_numbers = count()


@dataclass(frozen=True)
class Finished:
    exit_code: int
    stdout: str
    stderr: str
    timed_out: bool
    sandbox_hint: str = ""
    """Why the sandbox may be the cause of a failure, and what would help."""


@dataclass(frozen=True)
class LiveInput:
    """A pipe for a child's stdin, to which another thread writes while the child runs."""

    pipe: IO[bytes]
    over: threading.Event = field(default_factory=threading.Event)
    """Set by the writer to have the child stopped, which is then not a time-out."""


class Supervisor:
    """Runs one workspace's children. Each gets its own session, and takes its family with it."""

    def __init__(self, guard: OrphanGuard | None = None) -> None:
        self.cancelled = threading.Event()
        self.cut_off: set[str] = set(guard.cut_off if guard else ())
        """Files that were open for writing in a process that had to be stopped."""
        self._guard = guard
        self._mark = guard.mark if guard else str(os.getpid())
        self._running: set[str] = set()
        self._changed = threading.Condition()
        self._confinement: Confinement | None = None

    def confined_to(self, confinement: Confinement | None) -> "Supervisor":
        """The same supervisor, but whatever is run through this one starts in a sandbox."""
        other = copy(self)
        other._confinement = confinement
        return other

    def run(
        self,
        argv: Sequence[str],
        *,
        cwd: Path,
        env: Mapping[str, str],
        seconds: float,
        scratch: Path | None = None,
        stdin: str | LiveInput = "",
        on_stdout: Callable[[str], None] | None = None,
        on_stderr: Callable[[str], None] | None = None,
    ) -> Finished:
        """Raises OSError if the program cannot start, and Interrupted once cancelled.

        `scratch` is a folder through which the caller and the child pass files.
        """
        if self._confinement is None:
            return self._run(argv, cwd, env, seconds, stdin, on_stdout, on_stderr)
        with confined(self._confinement, argv, env, cwd, scratch) as launch:
            done = self._run(launch.argv, cwd, launch.env, seconds, stdin, on_stdout, on_stderr)
        if launch.restored:
            return replace(
                done, exit_code=done.exit_code or 1, sandbox_hint=restored_text(launch.restored)
            )
        if complaint := complaint_in(done.exit_code, done.stdout, done.stderr):
            raise OSError(errno.EPERM, complaint)
        if not done.exit_code:
            return done
        text = "\n".join([*argv, done.stdout, done.stderr])
        return replace(done, sandbox_hint=likely_cause(self._confinement, env, text))

    def _run(
        self,
        argv: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        seconds: float,
        stdin: str | LiveInput,
        on_stdout: Callable[[str], None] | None,
        on_stderr: Callable[[str], None] | None,
    ) -> Finished:
        mark = f"{self._mark}.{next(_numbers)}."
        strangers = set(psutil.pids())
        over = stdin.over if isinstance(stdin, LiveInput) else threading.Event()
        self._track(mark, _NO_SESSION_YET)
        try:
            self._raise_if_cancelled()
            with _launch(argv, cwd, {**env, reaper.MARK: mark}, stdin) as child:
                assert child.stdout and child.stderr
                streams = [Stream(child.stdout, on_stdout), Stream(child.stderr, on_stderr)]
                try:
                    self._track(mark, child.pid)
                    ended = self._follow(child, streams, monotonic() + seconds, over)
                finally:
                    self.cut_off.update(reaper.stop(mark, {child.pid}, strangers - {child.pid}))
                stdout, stderr = (stream.finish() for stream in streams)
        finally:
            self._track(mark, None)
        self._raise_if_cancelled()
        return Finished(child.returncode, stdout, stderr, timed_out=not ended)

    def cancel(self) -> None:
        """Stop every child, and return once they are gone."""
        self.cancelled.set()
        with self._changed:
            self._changed.wait_for(lambda: not self._running)

    def _raise_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise Interrupted("interrupted", hint="carry on with `turning resume`")

    def _track(self, mark: str, session: int | None) -> None:
        with self._changed:
            if session is None:
                self._running.remove(mark)
            else:
                self._running.add(mark)
            if self._guard:
                self._guard.track(mark, session)
            self._changed.notify_all()

    def _follow(
        self,
        child: subprocess.Popen[bytes],
        streams: list[Stream],
        deadline: float,
        over: threading.Event,
    ) -> bool:
        """Read until the child itself ends: a grandchild may hold the pipes open for ever."""
        ended, ending = os.pipe()

        def await_end() -> None:
            child.wait()
            os.close(ending)

        threading.Thread(target=await_end, daemon=True).start()
        with selectors.DefaultSelector() as selector, os.fdopen(ended, "rb") as end:
            selector.register(end, selectors.EVENT_READ)
            for stream in streams:
                selector.register(stream.pipe, selectors.EVENT_READ, stream)
            while monotonic() < deadline and not (self.cancelled.is_set() or over.is_set()):
                for key, _ in selector.select(timeout=0.1):
                    if key.data is None:
                        return True
                    if not key.data.read():
                        selector.unregister(key.fileobj)
        return over.is_set()


def allow_open_files(wanted: int) -> None:
    """Raise the soft limit, as far as we may: a child takes several, and macOS starts at 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))


def _launch(
    argv: Sequence[str], cwd: Path, env: dict[str, str], stdin: str | LiveInput
) -> subprocess.Popen[bytes]:
    with _readable(stdin) as source:
        return subprocess.Popen(
            argv,
            cwd=cwd,
            env=env | {"PWD": str(cwd)},
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )


@contextmanager
def _readable(stdin: str | LiveInput) -> Iterator[IO[bytes]]:
    if isinstance(stdin, LiveInput):
        yield stdin.pipe
        return
    # A file, unlike a pipe, never blocks us on a child that does not read.
    with TemporaryFile() as source:
        with naming(f"a file in {gettempdir()}"):
            source.write(stdin.encode())
            source.seek(0)
        yield source
