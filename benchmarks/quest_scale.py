"""How `scan` and an attempt fare as a quest grows. Usage: python benchmarks/quest_scale.py

It runs the `turning` that is installed beside this Python, in throw-away repositories.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

TURNING = str(Path(sys.executable).with_name("turning"))
WINDOW = 100
NEAR = range(51, 51 + WINDOW)
HALTED = 4
# The agent answers at once. It fails at the item named in $STOP_AT, which halts the loop.
AGENT = """[ "$TURNING_ITEM" != "$STOP_AT" ] && echo '{"total": "12.50"}'"""
CONFIG = {"agents": {"echo": {"command": ["sh", "-c", AGENT]}}, "limits": {"breaker": 1}}
QUEST = """\
---
items: items.csv
id: number
agent: echo
---
# Task
Find the amount due in: {{ item.text }}

# Gate
## in-source
- field: total
- quoted-from: text
"""
SKIP = """
## measured
- field: measured
- matches: ^yes$
- level: skip
"""


class Quest:
    """If `only` names any items, a rule skips all the others."""

    def __init__(self, parent, name, size, only=frozenset()):
        self.path = parent / name
        self.env = {"PATH": os.environ["PATH"], "HOME": str(parent), "GIT_CONFIG_NOSYSTEM": "1"}
        (self.path / ".turning").mkdir(parents=True)
        (self.path / ".turning/config.yaml").write_text(json.dumps(CONFIG))
        (self.path / "quest.md").write_text(QUEST + (SKIP if only else ""))
        self.run("git", "init", "-q")
        self.run("git", "config", "user.name", "Benchmark")
        self.run("git", "config", "user.email", "benchmark@example.invalid")
        self.run("git", "add", ".")
        self.run("git", "commit", "-qm", "Start")
        self.items = self.path / "items.csv"
        with self.items.open("w") as file:
            file.write("number,measured,text\n")
            for n in range(1, size + 1):
                text = f"Invoice {n:06} for goods delivered. Please pay 12.50 within thirty days."
                file.write(f"{n},{'yes' if n in only else 'no'},{text}\n")

    def run(self, *argv, output=subprocess.DEVNULL, expect=0):
        """Describes the time taken, and the peak memory of the largest process."""
        with TemporaryFile() as errors:
            began = time.monotonic()
            process = subprocess.Popen(
                argv, cwd=self.path, env=self.env, stdout=output, stderr=errors
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.monotonic() - began
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode != expect:
                errors.seek(0)
                sys.exit(f"{argv} exited {process.returncode}\n{errors.read().decode()}")
        peak = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
        return f"{seconds:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {peak:.0f} MiB"

    def recorded_at(self):
        """For each item that the loop took, when its attempt was recorded."""
        with TemporaryFile() as output:
            self.run(TURNING, "events", output=output)
            output.seek(0)
            return {
                event["turn"]: datetime.fromisoformat(event["at"]).timestamp()
                for event in map(json.loads, output)
                if event["type"] == "attempt_recorded" and event["driver"] == "loop"
            }


def measure_start(parent, size):
    quest = Quest(parent, f"start-{size}", size)
    quest.env["STOP_AT"] = str(NEAR.stop)
    print(f"{size:,} items, in a file of {quest.items.stat().st_size / 1e6:.2f} MB")
    measure(quest, [NEAR], loop_exit=HALTED)


def measure_both_ends(parent, size):
    windows = [NEAR, range(size - WINDOW + 1, size + 1)]
    only = {number for window in windows for number in window}
    print(f"{size:,} items, of which a rule skips {size - len(only):,}")
    measure(Quest(parent, f"ends-{size}", size, only), windows, loop_exit=0)


def measure(quest, windows, *, loop_exit):
    print(f"  scan: {quest.run(TURNING, 'scan', 'quest.md')}", flush=True)
    print(f"  next: {quest.run(TURNING, 'next')}", flush=True)
    print(f"  loop: {quest.run(TURNING, 'loop', expect=loop_exit)}", flush=True)
    at = quest.recorded_at()
    for window in windows:
        gaps = [1000 * (at[number] - at[number - 1]) for number in window[1:]]
        print(
            f"  an attempt at items {window[0]:,} to {window[-1]:,}: "
            f"median {statistics.median(gaps):.0f} ms, mean {statistics.mean(gaps):.0f} ms"
        )
    print(f"  load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1000, 10_000, 100_000])
    parser.add_argument("--far", type=int, default=10_000, help="the item to reach by skipping")
    args = parser.parse_args()
    if min([*args.sizes, args.far]) < NEAR.stop + WINDOW:
        parser.error(f"a quest needs at least {NEAR.stop + WINDOW} items")
    with TemporaryDirectory() as folder:
        for size in sorted(set(args.sizes)):
            measure_start(Path(folder).resolve(), size)
        measure_both_ends(Path(folder).resolve(), args.far)


if __name__ == "__main__":
    main()
