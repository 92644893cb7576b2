"""Standing between a command and a runner that has no way to load a listener.

A shim starts a wrapper afresh for each call, so wrappers import only the standard library.
"""

import os
import select
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

_START = "import sys; sys.path.append(sys.argv.pop(1)); from {} import main; main(sys.argv[1:])"


def starting(module: str) -> str:
    """A line for a shim, which hands the call to the module's `main`."""
    root = Path(__file__).parents[3]
    argv = shlex.join([sys.executable, "-I", "-S", "-c", _START.format(module), str(root)])
    return f'exec {argv} "$turning_real" "$@"'


def run_unheard(argv: list[str]) -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(argv[0], argv)


@contextmanager
def child(argv: list[str], *, both_streams: bool) -> Iterator[subprocess.Popen[bytes]]:
    """Its output is ours to pass on. Afterwards we end as it did."""
    stderr = subprocess.STDOUT if both_streams else None
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=stderr, close_fds=False) as process:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda received, _: process.send_signal(received))
        yield process
    sys.exit(process.returncode if process.returncode >= 0 else 128 - process.returncode)


def lines_of(process: subprocess.Popen[bytes]) -> Iterator[str]:
    """Until the process ends: a server that a test left behind may hold the pipe for ever."""
    assert process.stdout
    pipe, partial = process.stdout.fileno(), b""
    while True:
        ended = process.poll() is not None
        if select.select([pipe], [], [], 0 if ended else 0.1)[0]:
            if not (chunk := os.read(pipe, 1 << 16)):
                break
            *lines, partial = (partial + chunk).split(b"\n")
            yield from (line.decode(errors="surrogateescape") + "\n" for line in lines)
        elif ended:
            break
    if partial:
        yield partial.decode(errors="surrogateescape")


def show(text: str, descriptor: int = 1) -> None:
    data = text.encode(errors="surrogateescape")
    with suppress(OSError):  # as after `| head`
        while data:
            data = data[os.write(descriptor, data) :]
