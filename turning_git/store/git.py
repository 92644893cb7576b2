"""The one place that starts git."""

import os
import re
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from time import monotonic, sleep
from typing import Any, NoReturn

from turning_git.errors import OperationalError
from turning_git.store.quoted_names import with_readable_names
from turning_git.system.environment.inherited import leaked_git_variables

# The user's configuration stays in force, since LFS and line ends depend on it. These override
# what would run their code, trust stale file times, start work behind our back, or write a
# file's name in octal.
_OUR_SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.fsync=reference,pack,pack-metadata",
    "core.fsyncMethod=fsync",  # on macOS, the default does not flush the drive's cache
    "core.ignoreStat=false",
    "core.logAllRefUpdates=false",
    "core.quotePath=false",
    "core.safecrlf=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.trustctime=true",
    "core.checkStat=default",
    "core.untrackedCache=false",
    "core.useReplaceRefs=false",
    "core.filesRefLockTimeout=2000",
    "core.packedRefsTimeout=10000",
    "reftable.lockTimeout=10000",
    "gc.auto=0",
    "maintenance.auto=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.showSignature=false",
    "submodule.recurse=false",
)
# As git passes on what `-c` gives it. GitPython would search each argument for a password.
_OUR_ENV = {"GIT_CONFIG_PARAMETERS": " ".join(f"'{setting}'" for setting in _OUR_SETTINGS)}
_USERS_OWN = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_PAGER")
# By the file's name where there is one, since the user's own commands speak the user's language.
_LOCKED = re.compile(
    rb"/(?:index|HEAD|packed-refs|refs/\S+)\.lock\b|cannot lock references|could not lock config"
)
_LOCK_SECONDS = 3
_LOCK_POLL_SECONDS = 0.05
TIMED_OUT = -signal.SIGTERM


_credentials: dict[str, str] = {}


def use_credentials(env: Mapping[str, str]) -> None:
    """Variables for every git of ours, but not for those that run the user's hooks."""
    _credentials.update(env)


class GitError(OperationalError):
    def __init__(self, command: str, stderr: bytes) -> None:
        self.stderr = stderr.decode(errors="replace").strip()
        hint = "fix what git reports, then run the command again; nothing recorded is lost"
        if "No space left" in self.stderr or "Out of diskspace" in self.stderr:
            hint = "free some space, then run `turning resume`; nothing recorded is lost"
        elif ".lock': File exists" in self.stderr or "cannot lock references" in self.stderr:
            hint = "that lock is not turning's; if no git command is running, delete it and retry"
        super().__init__(f"git {command} failed: {self.stderr}", hint=hint)


@dataclass(frozen=True)
class Git:
    cwd: Path
    options: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    as_user: bool = False
    """Keep the user's hooks, signing, identity and terminal."""

    def within(self, git_dir: Path, work_tree: Path) -> "Git":
        options = (f"--git-dir={git_dir}", f"--work-tree={work_tree}")
        return replace(self, cwd=work_tree, options=options)

    def using(self, index: Path) -> "Git":
        return replace(self, env={**self.env, "GIT_INDEX_FILE": str(index)})

    def configured(self, *settings: str) -> "Git":
        return replace(self, options=(*self.options, *_as_options(settings)))

    def attempt(
        self, *args: str, stdin: bytes = b"", seconds: float | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """`seconds` is how long git may go without printing anything."""
        return _finish(args, self._start(args), stdin, seconds)

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        """Waits for a lock that `git gc` or an editor's `git status` holds for a moment."""
        deadline = monotonic() + _LOCK_SECONDS
        while True:
            done = self.attempt(*args, stdin=stdin)
            if not (done.returncode and _LOCKED.search(done.stderr) and monotonic() < deadline):
                return _output(done)
            sleep(_LOCK_POLL_SECONDS)

    def begin(self, *args: str) -> Callable[[], bytes]:
        """Like `run`, but beside other work. What it returns waits for the output."""
        handle = self._start(args)
        return lambda: _output(_finish(args, handle))

    def text(self, *args: str) -> str:
        return os.fsdecode(self.run(*args)).removesuffix("\n")

    def lookup(self, *args: str) -> str | None:
        """For questions that git answers with a failure when the answer is "none"."""
        done = self.attempt(*args)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def paths(self, *args: str, stdin: bytes = b"") -> list[str]:
        return split_paths(self.run(*args, stdin=stdin))

    def patch(self, *args: str) -> bytes:
        """Of `diff-tree`. A name stays in octal only if it could not be printed as it is."""
        quoting = self.configured("core.quotePath=true")
        return with_readable_names(quoting.run("diff-tree", "-p", *args))

    def converse(self, *args: str) -> "Conversation":
        return Conversation(args[0], self._start(args))

    def become(self, *args: str) -> NoReturn:
        """Replace this process with git, which then has the terminal and the user's pager."""
        command = self._command(args)
        os.chdir(self.cwd)
        os.execvp(command[0], command)

    def _command(self, args: Iterable[str]) -> list[str]:
        leaked = [name for name in leaked_git_variables() if name not in self.env]
        kept = _USERS_OWN if self.as_user else tuple(_OUR_ENV)
        leaked = [name for name in leaked if not name.startswith(kept)]
        # GitPython can add to the environment but not take from it.
        unset = ["env", *(word for name in leaked for word in ("-u", name))] if leaked else []
        return [*unset, "git", *self.options, *args]

    @cached_property
    def _gitpython(self) -> Any:
        try:
            import git
        except ImportError:
            raise OperationalError("git is not on PATH", hint="install git 2.38 or newer") from None
        return git.Git(self.cwd)

    def _start(self, args: Iterable[str]) -> Any:
        if not self.cwd.is_dir():
            raise OperationalError(f"{self.cwd} has disappeared", hint="run `turning resume`")
        locale = {name: os.environ.get(name, "") for name in ("LANGUAGE", "LC_ALL")}
        return self._gitpython.execute(
            self._command(args),
            istream=subprocess.PIPE,
            as_process=True,
            env={**(locale if self.as_user else _credentials | _OUR_ENV), **self.env},
            # Ctrl-C must reach only us, so that we can still record what it cut off.
            start_new_session=not self.as_user,
        )


class Conversation:
    """A long-lived git that answers requests, to save starting one for each."""

    def __init__(self, command: str, handle: Any) -> None:
        self._command = command
        self._handle = handle
        self._process = handle.proc

    def send(self, request: bytes) -> None:
        with suppress(BrokenPipeError):  # the next read reports why
            self._process.stdin.write(request)
            self._process.stdin.flush()

    def read_line(self) -> bytes:
        line: bytes = self._process.stdout.readline()
        if not line:
            raise self._ended()
        return line

    def read(self, size: int) -> bytes:
        data: bytes = self._process.stdout.read(size)
        if len(data) < size:
            raise self._ended()
        return data

    def _ended(self) -> GitError:
        said = self._process.stderr.read()
        return GitError(self._command, said or _how_it_ended(self._process.wait()))

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        self._process.stdout.close()
        self._process.wait()
        self._process.stderr.close()


def _finish(
    args: tuple[str, ...], handle: Any, stdin: bytes = b"", seconds: float | None = None
) -> subprocess.CompletedProcess[bytes]:
    try:
        stdout, stderr = _communicate(handle.proc, stdin, seconds)
    except subprocess.TimeoutExpired:
        with suppress(ProcessLookupError):
            os.killpg(handle.proc.pid, signal.SIGTERM)  # with its ssh, or its HTTP helper
        handle.proc.wait()
        # It may have ended well just then, and an empty answer must not pass for a true one.
        said = f"no answer in {seconds:g} s".encode()
        return subprocess.CompletedProcess(args, TIMED_OUT, b"", said)
    return subprocess.CompletedProcess(args, handle.proc.returncode, stdout, stderr)


def _communicate(
    process: subprocess.Popen[bytes], stdin: bytes, seconds: float | None
) -> tuple[bytes, bytes]:
    if seconds is None:
        return process.communicate(stdin)
    heard, deadline = 0, monotonic() + seconds
    while True:
        try:
            return process.communicate(stdin, seconds / 10)
        except subprocess.TimeoutExpired as so_far:
            stdin, printed = b"", len(so_far.stdout or b"") + len(so_far.stderr or b"")
            if printed > heard:
                heard, deadline = printed, monotonic() + seconds
            elif monotonic() >= deadline:
                raise


def _how_it_ended(code: int) -> bytes:
    """For a git that said nothing, as when it passes the limit on a file's size."""
    how = f"it was stopped: {signal.strsignal(-code)}" if code < 0 else f"it ended with code {code}"
    return how.encode()


def _output(done: subprocess.CompletedProcess[bytes]) -> bytes:
    if done.returncode:
        raise GitError(done.args[0], done.stderr or _how_it_ended(done.returncode))
    return done.stdout


def _as_options(settings: Iterable[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def stays_locked(lock: Path) -> bool:
    """Whether one of git's lock files is there for longer than a git at work would hold it."""
    deadline = monotonic() + _LOCK_SECONDS
    while lock.exists():
        if monotonic() >= deadline:
            return True
        sleep(_LOCK_POLL_SECONDS)
    return False


def copy_index(index: Path, ours: Path) -> None:
    """With its time, which tells git which files to doubt. A missing index is an empty one."""
    ours.with_suffix(".lock").unlink(missing_ok=True)
    ours.unlink(missing_ok=True)
    if index.exists():
        shutil.copy2(index, ours)


def join_paths(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def split_paths(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]
