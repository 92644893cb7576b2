"""How a fleet scales, and what it asks of its machines. Usage: python benchmarks/fleet.py

It needs Linux, the `fleet` extra and Temporal's CLI, and runs everything on loopback.
"""

import argparse
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep, time

import httpx
import psutil
from repo import TURNING, Repo, instant

TEMPORAL = Path(__file__).parents[1] / ".tools/temporal/bin/temporal"
SHARDS, ITEMS, ITEM_SECONDS = 4, 32, 1
HELD_RUNS, WINDOW_SECONDS = 8, 6
HEARTBEAT_SECONDS = 24
AGENT = """touch "$NOTES/$TURNING_ITEM"; sleep "$PAUSE"; echo '{"total": "12.50"}'"""
QUEST = """\
---
items: items.csv
id: number
agent: waits
---
# Task
Find the amount due in: {{ item.text }}

# Gate
## in-source
- field: total
- quoted-from: text
"""


class Server:
    def __init__(self, program, home, stack):
        port, self._metrics_port = _free_port(), _free_port()
        self.address, env = f"127.0.0.1:{port}", {"HOME": str(home)}
        options = f"--headless --ip 127.0.0.1 --port {port} --metrics-port {self._metrics_port}"
        start = [program, "server", "start-dev", *options.split(), "--db-filename", "temporal.db"]
        self.process = stack.enter_context(_running(start, home, env, home / "temporal.log"))
        ask = [program, "operator", "namespace", "describe", "-n", "default"]
        ask += ["--address", self.address]
        _await(lambda: not subprocess.run(ask, env=env, capture_output=True).returncode, "Temporal")

    def heartbeats(self):
        page = httpx.get(f"http://127.0.0.1:{self._metrics_port}/metrics", trust_env=False).text
        labels = r'operation="RecordActivityTaskHeartbeat".*service_name="frontend"'
        return sum(map(float, re.findall(rf"(?m)^service_requests\{{.*{labels}.* (\S+)$", page)))


class Fleet:
    """A user's clone with a quest in it, a bare remote, and workers with a clone each."""

    def __init__(self, home, server, pause):
        self.user = Repo(home, {"agents": {"waits": {"command": ["sh", "-c", AGENT]}}})
        self.remote, self.notes = home / "remote.git", home / "notes"
        self.notes.mkdir()
        self.user.env |= {"NOTES": str(self.notes), "PAUSE": str(pause)}
        self.flags = ("--temporal", server.address, "--remote", str(self.remote))
        self.git("clone", "--bare", ".", self.remote)
        self.git("-C", self.remote, "config", "core.logAllRefUpdates", "true")  # to count pushes

    def git(self, *words, stdin=None):
        return self._output("git", *words, stdin=stdin)

    @contextmanager
    def workers(self, count, runs=1):
        with ExitStack() as stack:
            processes, logs = [], [self.user.home / f"worker-{n}.log" for n in range(count)]
            for log in logs:
                clone = log.with_suffix("")
                self.git("clone", "--no-local", self.remote, clone)
                argv = [TURNING, "worker", *self.flags, "--runs", str(runs)]
                processes.append(stack.enter_context(_running(argv, clone, self.user.env, log)))
            _await(lambda: all("takes runs" in log.read_text() for log in logs), "the workers")
            yield processes

    def scan(self, items, shards):
        rows = "".join(f"{n},Invoice {n}. Please pay 12.50.\n" for n in range(items))
        (self.user.path / "items.csv").write_text(f"number,text\n{rows}")
        (self.user.path / "q.md").write_text(QUEST)
        self.user.run(TURNING, "scan", "q.md", "--shards", str(shards), *self.flags)

    def events(self, run):
        return map(json.loads, self._output(TURNING, "events", run).splitlines())

    def logs(self):
        """For each shard's branch, the commits that were pushed to it, oldest first."""
        ask = ("-C", self.remote, "for-each-ref", "--format=%(refname)", "refs/heads/turning")
        return {
            ref: self.git("-C", self.remote, "reflog", "--format=%H", ref).split()[::-1]
            for ref in self.git(*ask).split()
        }

    def _output(self, *argv, stdin=None):
        options = {"cwd": self.user.path, "env": self.user.env, "input": stdin, "text": True}
        return subprocess.run(argv, capture_output=True, check=True, **options).stdout


def measure_throughput(fleet, count):
    """From the start of `scan` to the last shard's last event."""
    with fleet.workers(count) as workers:
        cpu, began = sum(map(_cpu_seconds, workers)), time()
        fleet.scan(ITEMS, SHARDS)
        fleet.user.run(TURNING, "wait", "q")
        cpu = sum(map(_cpu_seconds, workers)) - cpu
    runs = [f"q.{n}-of-{SHARDS}" for n in range(1, SHARDS + 1)]
    events = [event for run in runs for event in fleet.events(run)]
    assert sum(event["type"] == "attempt_recorded" for event in events) == ITEMS
    assert sum(event["type"] == "run_completed" for event in events) == SHARDS
    seconds = max(map(instant, events)) - began
    claimed = min(instant(event) for event in events if event["type"] == "run_claimed") - began
    _report(
        f"{count} at work: {seconds:.1f} s ({claimed:.1f} s to the first claim), "
        f"{ITEMS / seconds:.2f} items/s; for each item, "
        f"{sum(map(len, fleet.logs().values())) / ITEMS:.1f} pushes and "
        f"{1000 * cpu / ITEMS:.0f} ms of a worker's CPU"
    )


def measure_waiting(fleet, server):
    """What a run costs while its agent thinks."""
    with fleet.workers(1, runs=HELD_RUNS) as [worker]:
        for runs in (0, HELD_RUNS):
            if runs:
                fleet.scan(runs, runs)
                _await(lambda: len(list(fleet.notes.iterdir())) == HELD_RUNS, "the agents")
            sleep(2)  # past the start-up
            probes = (
                lambda: _cpu_seconds(worker),
                lambda: _cpu_seconds(server.process),
                server.heartbeats,
            )
            own, servers, heartbeats = _rates(probes)
            _report(
                f"a worker with {runs} runs waiting: {_mib(worker):.0f} MiB, {own:.1%} of a core; "
                f"Temporal: {heartbeats:.2f} heartbeats/s, {servers:.1%} of a core"
            )


def measure_remote(fleet, others):
    """Repeats a finished quest's pushes, and its workers' polls, beside `others` more runs."""
    remote, logs = fleet.remote.with_name(f"busy-{others}.git"), fleet.logs()
    fleet.git("clone", "--bare", "--no-local", "--single-branch", fleet.remote, remote)
    commit = (
        "commit refs/heads/turning/{0}/log\ncommitter B <b@example.invalid> {0} +0000\ndata 0\n"
    )
    fleet.git("-C", remote, "fast-import", stdin="\n".join(map(commit.format, range(others))))

    def push(ref):
        for old, new in zip(["", *logs[ref]], logs[ref], strict=False):
            fleet.git("push", "--quiet", f"--force-with-lease={ref}:{old}", remote, f"{new}:{ref}")

    def poll(ref):
        for _ in logs[ref]:
            fleet.git("ls-remote", "--refs", remote, ref, "refs/turning/orders/q/*")

    figures, count = [], sum(map(len, logs.values()))
    for name, action in (("pushes", push), ("polls", poll)):
        began, cpu = perf_counter(), _cpu_seconds(psutil.Process())
        with ThreadPoolExecutor(len(logs)) as pool:
            list(pool.map(action, logs))
        seconds, cpu = perf_counter() - began, _cpu_seconds(psutil.Process()) - cpu
        figures.append(f"{count / seconds:.0f} {name}/s at {1000 * cpu / count:.1f} ms of CPU each")
    _report(f"a remote with {others + len(logs):,} runs: {', '.join(figures)}")


def _rates(probes):
    began, before = perf_counter(), [probe() for probe in probes]
    sleep(HEARTBEAT_SECONDS)  # a shorter look could fall between two
    seconds = perf_counter() - began
    return [(probe() - old) / seconds for probe, old in zip(probes, before, strict=True)]


def _cpu_seconds(process):
    """With that of the children that have ended, such as git."""
    return sum(process.cpu_times()[:4])


def _mib(process):
    """With its helpers and agents, and shared pages counted once."""
    total = 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += member.memory_full_info().pss
    return total / 2**20


@contextmanager
def _running(argv, folder, env, log):
    with log.open("wb") as output:
        process = psutil.Popen(argv, cwd=folder, env=env, stdout=output, stderr=output)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def _await(condition, what):
    deadline = perf_counter() + 60
    while not condition():
        if perf_counter() > deadline:
            sys.exit(f"{what} did not start")
        sleep(0.1)


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _report(text):
    print(f"{text} (load {os.getloadavg()[0]:.1f})", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--temporal", default=TEMPORAL, help="the program; `make tools` gets one")
    program = shutil.which(parser.parse_args().temporal)
    if not program:
        parser.error("Temporal's CLI is missing: run `make tools`, or give --temporal PROGRAM")
    print(f"{ITEMS} items of {ITEM_SECONDS} s in {SHARDS} shards, on {os.cpu_count()} cores")
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory())).resolve()
        server = Server(Path(program).resolve(), home, stack)
        for count in (1, 2, 4):
            fleet = Fleet(home / f"fleet-{count}", server, ITEM_SECONDS)
            measure_throughput(fleet, count)
        for runs in (SHARDS, 100, 1000):
            measure_remote(fleet, runs - SHARDS)
        measure_waiting(Fleet(home / "waiting", server, pause=600), server)


if __name__ == "__main__":
    main()
