"""Starting `turning` as a fork of a process that has already imported it.

Most of a short command's time goes on imports, and the tests run thousands. A fork is still a
process of its own, with its own pipes, environment and exit.
"""

import atexit
import gc
import json
import os
import pkgutil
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
from queue import Empty, SimpleQueue

_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ")
_PLAIN = {"LANG": "C.UTF-8"}
_IMPORTED_LATE = ("git", "markdown_it.tree", "pathspec", "turning_git.agents.command")


def run_forked(argv, cwd, env, stdin, seconds):
    """As `subprocess.run`, or None if this command needs a Python of its own."""
    at_start = {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}
    if at_start != _PLAIN or not shutil.which("git", path=env["PATH"]):
        return None
    try:
        parent = _parents().get_nowait()
    except Empty:
        return None
    done = parent.run(argv, cwd, env, stdin, seconds)
    _parents().put(parent)
    return done


@cache
def _parents():
    """Two take turns, so that one command and the next have different hash seeds."""
    parents = SimpleQueue()
    for _ in range(2):
        parents.put(_Parent())
    return parents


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
        atexit.register(lambda: (self._process.kill(), self._process.wait()))

    def run(self, argv, cwd, env, stdin, seconds):
        (their_in, our_in), (our_out, their_out), (our_err, their_err) = (os.pipe() for _ in "ioe")
        socket.send_fds(self._socket, [b"."], [their_in, their_out, their_err])
        for descriptor in (their_in, their_out, their_err):
            os.close(descriptor)
        self._socket.sendall(json.dumps([argv, str(cwd), env]).encode() + b"\n")
        pid = self._replies.readline()
        assert pid, self._process.stderr.read().decode()
        with ThreadPoolExecutor(4) as threads:
            threads.submit(_feed, our_in, stdin)
            out, err = threads.submit(_drain, our_out), threads.submit(_drain, our_err)
            code = threads.submit(self._replies.readline)
            try:
                code.result(seconds)
            except BaseException:
                os.kill(int(pid), signal.SIGKILL)
                raise
        return subprocess.CompletedProcess(argv, int(code.result()), out.result(), err.result())


def _feed(descriptor, data):
    with suppress(BrokenPipeError), os.fdopen(descriptor, "wb") as pipe:
        pipe.write(data)


def _drain(descriptor):
    with os.fdopen(descriptor, "rb") as pipe:
        return pipe.read()


def preload():
    """Do once what every fork would otherwise do for itself."""
    import turning_git
    from turning_git.cli.main import build_app
    from turning_git.system.templates import template
    from turning_git.views.prompts.render import compiled

    for module in pkgutil.walk_packages(turning_git.__path__, "turning_git."):
        if module.name.split(".")[1] in ("coordinator", "cli", "gates", "modes"):
            import_module(module.name)
    for name in _IMPORTED_LATE:
        import_module(name)
    compiled("envelope.md", template("envelope.md", None))
    with redirect_stdout(StringIO()):
        build_app()(["plan", 't("x", a)'], standalone_mode=False)
    gc.freeze()


def _fork_for_each_request(requests):
    """Returns in each fork, which is then set up as the command that was asked for."""
    while streams := socket.recv_fds(requests, 1, 3)[1]:
        with requests.makefile() as lines:
            argv, cwd, env = json.loads(lines.readline())
        if not (pid := os.fork()):
            requests.close()
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
                os.close(stream)
            os.chdir(cwd)
            os.environ.clear()
            os.environ.update(env)
            sys.argv = argv
            return
        for stream in streams:
            os.close(stream)
        requests.sendall(b"%d\n" % pid)
        requests.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    sys.exit()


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
