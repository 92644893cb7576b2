"""Starting `turning` as a fork of a process that has already imported it.

Most of a short command's time goes on imports, and the tests run thousands. A fork is still a
process of its own, with its own pipes, environment and exit.
"""

import atexit
import gc
import json
import os
import pkgutil
import select
import shutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout, suppress
from functools import cache
from importlib import import_module
from io import StringIO
from itertools import cycle

_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ")
_PLAIN = {"LANG": "C.UTF-8"}
_IMPORTED_LATE = ("git", "markdown_it.tree", "pathspec", "turning_git.agents.command")
# These bring in large libraries that most commands never use.
_SELDOM_NEEDED = ("agents", "fleet", "web")


def can_fork(env):
    """False if a command in this environment needs a Python of its own."""
    at_start = {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}
    return at_start == _PLAIN and bool(shutil.which("git", path=env["PATH"]))


def run_forked(argv, cwd, env, stdin, seconds):
    """As `subprocess.run`."""
    (their_in, our_in), (our_out, their_out), (our_err, their_err) = (os.pipe() for _ in "ioe")
    process = Fork(argv, cwd, env, [their_in, their_out, their_err])
    for descriptor in (their_in, their_out, their_err):
        os.close(descriptor)
    with ThreadPoolExecutor(3) as threads:
        threads.submit(_feed, our_in, stdin)
        out, err = threads.submit(_drain, our_out), threads.submit(_drain, our_err)
        try:
            process.wait(seconds)
        finally:
            process.kill()
    return subprocess.CompletedProcess(argv, process.returncode, out.result(), err.result())


class Fork:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, argv, cwd, env, streams, *, own_group=False):
        self.args, self.returncode = argv, None
        request = [list(map(str, argv)), str(cwd), env, own_group]
        self._ending, theirs = socket.socketpair()
        with theirs:
            self.pid = next(_parents()).fork(request, [*streams, theirs.fileno()])

    def wait(self, timeout=None):
        if self.returncode is None:
            if not select.select([self._ending], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired(self.args, timeout)
            with self._ending:
                self.returncode = int(self._ending.recv(16))
        return self.returncode

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


@cache
def _parents():
    """Two take turns, so that one command and the next have different hash seeds."""
    return cycle([_Parent(), _Parent()])


class _Parent:
    def __init__(self):
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", __file__, str(theirs.fileno())],
                env=_PLAIN | {"PATH": os.environ["PATH"]},
                # Python looks only once at what kind of file a stream is.
                **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
                pass_fds=[theirs.fileno()],
            )
        self._replies = self._socket.makefile()
        self._asking = threading.Lock()
        atexit.register(lambda: (self._process.kill(), self._process.wait()))

    def fork(self, request, descriptors):
        with self._asking, suppress(ConnectionError):
            socket.send_fds(self._socket, [b"."], descriptors)
            self._socket.sendall(json.dumps(request).encode() + b"\n")
            if pid := self._replies.readline():
                return int(pid)
        raise AssertionError(self._process.stderr.read().decode())


def _feed(descriptor, data):
    with suppress(BrokenPipeError), os.fdopen(descriptor, "wb") as pipe:
        pipe.write(data)


def _drain(descriptor):
    with os.fdopen(descriptor, "rb") as pipe:
        return pipe.read()


def preload():
    """Do once what every fork would otherwise do for itself."""
    from turning_git.cli.main import build_app
    from turning_git.system.templates import template
    from turning_git.views.prompts.render import compiled

    for package in pkgutil.iter_modules(import_module("turning_git").__path__):
        if package.ispkg and package.name not in _SELDOM_NEEDED:
            _import_whole(f"turning_git.{package.name}")
    for name in _IMPORTED_LATE:
        import_module(name)
    compiled("envelope.md", template("envelope.md", None))
    with redirect_stdout(StringIO()):
        build_app()(["plan", 't("x", a)'], standalone_mode=False)
    gc.freeze()


@cache
def _import_whole(package):
    for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
        import_module(module.name)
    gc.freeze()


def _fork_for_each_request(requests):
    """Returns in each fork, which is then set up as the command that was asked for."""
    endings = {}
    woken, waking = socket.socketpair()
    waking.setblocking(False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(waking.fileno())
    while True:
        if woken in select.select([requests, woken], [], [])[0]:
            woken.recv(4096)
            _report(endings)
            continue
        if not (descriptors := socket.recv_fds(requests, 1, 4)[1]):
            sys.exit()
        streams, ending = descriptors[:3], socket.socket(fileno=descriptors[3])
        with requests.makefile() as lines:
            argv, cwd, env, own_group = json.loads(lines.readline())
        if "--temporal" in argv:
            _import_whole("turning_git.fleet")
        if not (pid := os.fork()):
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for inherited in (requests, woken, waking, ending, *endings.values()):
                inherited.close()
            if own_group:
                os.setpgid(0, 0)
            return _become(argv, cwd, env, streams)
        endings[pid] = ending
        for stream in streams:
            os.close(stream)
        requests.sendall(b"%d\n" % pid)


def _report(endings):
    """Send the exit code of each fork that has ended to whoever asked for that fork."""
    for pid in list(endings):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            with endings.pop(pid) as ending, suppress(ConnectionError):
                ending.sendall(b"%d" % os.waitstatus_to_exitcode(status))


def _become(argv, cwd, env, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = argv


def _leave(code):
    """Skips only the freeing of modules, for which a fork would have to copy all its memory."""
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code or 0)


if __name__ == "__main__":
    from turning_git.cli.main import main

    preload()
    _fork_for_each_request(socket.socket(fileno=int(sys.argv[1])))
    try:
        main()
    except SystemExit as exit_:
        _leave(exit_.code)
