"""A real Temporal server on loopback, a bare remote, and machines with their own clones and homes."""

import shutil
import socket
import subprocess
import time
from itertools import count
from pathlib import Path

TEMPORAL = Path(__file__).parents[2] / ".tools/temporal/bin/temporal"


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


class Server:
    def __init__(self, folder):
        assert TEMPORAL.exists(), "`make test` installs Temporal"
        self.folder, self.address = Path(folder), free_address()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.start()

    def start(self):
        host, port = self.address.split(":")
        options = ("--headless", "--ip", host, "--port", port, "--db-filename", "temporal.db")
        log, deadline = self.folder / "log", time.monotonic() + 90
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                [TEMPORAL, "server", "start-dev", *options],
                cwd=self.folder,
                env={"HOME": str(self.folder)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        while not self._answers():
            assert self._process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)

    def _answers(self):
        """The port first: asking starts a large program, which slows the server's own start."""
        host, port = self.address.split(":")
        with socket.socket() as probe:
            if probe.connect_ex((host, int(port))):
                return False
        return not self.ask("operator", "namespace", "describe", "-n", "default").returncode

    def ask(self, *words):
        command = [TEMPORAL, *words, "--address", self.address]
        return subprocess.run(command, env={"HOME": str(self.folder)}, capture_output=True)

    def kill(self):
        self._process.kill()
        self._process.wait()


class Fleet:
    """`user` has the project. Every machine's agents write to the same `user.notes`."""

    def __init__(self, user, server):
        self.user, self.server = user, server
        self.remote = user.root / "remote.git"
        self.flags = ("--temporal", server.address, "--remote", str(self.remote))
        self.on_remote = user.at(self.remote)
        self._numbers = count(1)
        self.set_patience(5)
        user.git("clone", "-q", "--bare", ".", self.remote)

    def set_patience(self, seconds):
        self.user.env["TURNING_FLEET_PATIENCE"] = str(seconds)

    def clone(self, name=None):
        name = name or f"clone-{next(self._numbers)}"
        machine = self.user.at(self.user.root / name / "repo")
        machine.home = machine.path.with_name("home")
        machine.env = self.user.env | {"HOME": str(machine.home), "MACHINE": name}
        machine.home.mkdir(parents=True)
        shutil.copy(self.user.home / ".gitconfig", machine.home)
        self.user.git("clone", "-q", "--no-local", self.remote, machine.path)
        return machine

    def worker(self, name, *flags):
        machine = self.clone(name)
        machine.process = machine.spawn("worker", *self.flags, *flags)
        return machine

    def start(self, members, *flags):
        """Hand a team to the fleet as `r`, and do not wait."""
        return self.user.run(members, "--detach", *self.flags, *flags)

    def output(self):
        return (self.user.notes / "output").read_text()

    def await_note(self, name):
        note = self.user.notes / name
        return self.user.wait_for(lambda: note.exists() and note.read_text().strip())

    def events(self, kind=None, run="r"):
        return self.on_remote.events(kind, run)

    def assert_sound(self, run="r"):
        self.clone().assert_sound(run)
        assert "Traceback" not in self.output()
