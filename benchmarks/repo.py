"""A throw-away repository, and the `turning` that is installed beside this Python."""

import json
import os
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile
from time import perf_counter, sleep
from typing import NamedTuple

TURNING = str(Path(sys.executable).with_name("turning"))
FAILED, NEEDS_REVIEW, HALTED = 1, 3, 4


class Cost(NamedTuple):
    seconds: float
    mib: float


class Repo:
    def __init__(self, home, settings=None, files=1):
        self.home, self.path = home, home / "repo"
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"}
        (self.path / ".turning").mkdir(parents=True)
        (self.path / ".turning/config.yaml").write_text(json.dumps(settings or {}))
        (home / ".gitconfig").write_text(
            "[user]\nname = Benchmark\nemail = benchmark@example.invalid\n"
            "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
        )
        for number in range(files):
            folder = self.path / f"src/{number // 50 // 10}/{number // 50 % 10}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{number}.py").write_text(f"value = {number}\n" * 20)
        for command in ("init -q", "add .", "commit -qm Start", "gc -q"):
            self.run("git", *command.split())

    @property
    def worktree(self):
        return (self.path / ".turning/runs/r").readlink().parents[1]

    def start(self, members):
        self.run(TURNING, "start", f't("Measure", {members})', "--name", "r")
        os.sync()  # or the first fsync would pay for the set-up

    def spawn(self, *argv, output=subprocess.DEVNULL, errors=subprocess.DEVNULL):
        return subprocess.Popen(argv, cwd=self.path, env=self.env, stdout=output, stderr=errors)

    def run(self, *argv, output=subprocess.DEVNULL, expect=0, weigh=False):
        with TemporaryFile() as errors:
            began = perf_counter()
            process = self.spawn(*argv, output=output, errors=errors)
            mib = _peak_mib(process) if weigh else 0
            if process.wait() != expect:
                errors.seek(0)
                sys.exit(f"{argv} exited {process.returncode}\n{errors.read().decode()}")
        return Cost(perf_counter() - began, mib)

    def events(self, kind):
        with TemporaryFile() as output:
            self.run(TURNING, "events", output=output)
            output.seek(0)
            return [event for event in map(json.loads, output) if event["type"] == kind]


def _peak_mib(process):
    """Linux only. `ru_maxrss` will not do, since a child starts with its parent's."""
    kib = 0
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        kib = int(found[1]) if (found := re.search(r"VmHWM:\s*(\d+)", status)) else kib
        sleep(0.005)
    return kib / 1024


def instant(event):
    return datetime.fromisoformat(event["at"]).timestamp()


def allocated_mb(folder):
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*")) / 1e6
