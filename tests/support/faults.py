"""Crashing a run at each of its durable steps, or at random instants, and resuming it.

A durable step is an fsync, a move of a ref or a rename. No list of them is kept here: they are
counted as they happen. With THOROUGH=1, so is every other file that is made or deleted. Each trial
is a fork of this process, to save starting Python thousands of times.

    python -m tests.support.faults soak FOLDER --kills 1000
"""

import argparse
import errno
import itertools
import os
import random
import shutil
import signal
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple

from tests.support.forking import preload
from tests.support.project import Project
from turning_git.cli.main import main as turning
from turning_git.store.objects.refs import RefWriter

THOROUGH = bool(os.environ.get("THOROUGH"))
GATE = """\
## first-try-fails
- run: `echo dropping > dropping.txt; grep -q fixed app.txt`
- when: turn of builder

## accepted
- exists: made.txt
"""
BUILDER = """
mkdir -p "$TURNING_OUTBOX/artifacts"
echo "version $TURNING_ATTEMPT" > plan.md
send "$TURNING_ATTEMPT.md" "Try $TURNING_ATTEMPT" 'kind: question' 'artifacts: plan.md'
while [ -e "$TURNING_OUTBOX/$TURNING_ATTEMPT.md" ]; do sleep 0.01; done
[ $TURNING_ATTEMPT = 2 ] && echo fixed > app.txt && echo made > made.txt
"""
READER = """
echo rejected code > app.txt; echo rejected code > extra.txt
echo '[{"kind": "answer", "reply_to": "m1", "body": "Yes"}, {"body": "Two in one"}]' | drop a.json
send b.md Lost 'to: nobody'
"""
RUN = ("run", "@team.t", "--name", "r", "--gate", "gate.md")
GROUP_GATE = "## accepted\n- exists: made.txt\n"
FIRST = "echo first > app.txt; send a.md 'From the first'"
SECOND = "echo second $TURNING_TURN > app.txt; echo second > extra.txt; send a.md 'From the second'"


class Scenario(NamedTuple):
    members: str
    gate: str
    agents: dict[str, str]


SCENARIOS = {
    "team": Scenario("builder, reader", GATE, {"builder": BUILDER, "reader": READER}),
    # A conflict, its turn and a merge; then a ranking.
    "groups": Scenario(
        "p(first, second), best(loser, winner)",
        GROUP_GATE,
        {"first": FIRST, "second": SECOND, "loser": "touch lost.txt", "winner": "touch made.txt"},
    ),
}


def fresh_project(folder, scenario):
    shutil.rmtree(folder, ignore_errors=True)
    project = Project(folder)
    project.git("init", "-q", "--template=")
    expression = f't("Survive", {scenario.members})'
    project.commit({"app.txt": "broken\n", "gate.md": scenario.gate, "team.t": expression})
    for name, script in scenario.agents.items():
        project.agent(name, script, access="read" if name == "reader" else "write")
    return project


def outcome(project):
    """What must be the same however often the run was disturbed."""
    events = project.events()

    def those(kind, *fields):
        """The members of a group finish in any order."""
        found = sorted((e for e in events if e["type"] == kind), key=lambda e: e.get("turn", 0))
        return [tuple(e[field] for field in fields) for e in found]

    tags = project.git("tag", "--list").split()
    return {
        "messages": those("message", "id", "from", "kind", "body", "closes", "out_of_turn"),
        "rejected": those("message_rejected", "from", "reason"),
        "turns": those("attempt_recorded", "turn", "attempt", "verdict", "state"),
        "joins": those("joined", "kept", "chosen") + those("member_conflicted", "member"),
        "edits": those("user_edit", "change"),
        "endings": those("run_completed", "verdict") + those("schedule_exhausted", "turns"),
        "tags": {tag: project.git("show", f"{tag}:.turning/run/artifacts/plan.md") for tag in tags},
        "code": project.git("rev-parse", "turning/r/work^{tree}"),
        "files": project.git("status", "--porcelain", cwd=project.worktree()),
        "mirror": (project.path / ".turning/runs/r/events.jsonl").read_text().count("\n")
        - len(events),
    }


def fork(project, arguments, prepare=lambda: None):
    pid = os.fork()
    if pid:
        return pid
    code = 99
    try:
        os.chdir(project.path)
        os.environ.clear()
        os.environ.update(project.env)
        output = os.open(project.notes / "output", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        os.dup2(output, 1)
        os.dup2(output, 2)
        sys.argv = ["turning", *arguments]
        prepare()
        turning()
    except SystemExit as exit_:
        code = exit_.code
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(code or 0)


def exit_code(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def carry_on(project):
    exists = project.git("for-each-ref", "refs/heads/turning/r/log")
    return ("resume",) if exists else RUN


def inject(project, fault, at, threads=False):
    """From the step numbered `at` on, die, or fail as a full disk does.

    With `threads`, the steps of every thread count, since a backlog drives each run on its own.
    """
    steps = itertools.count(1)
    reached = os.open(project.notes / "reached", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)

    def step():
        counts = threads or threading.current_thread() is threading.main_thread()
        if counts and next(steps) >= at:
            os.write(reached, b"x")
            if fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def audit(event, arguments):
        # The `.tmp` renames replace caches, which recovery must not depend on.
        if event == "os.rename" and (THOROUGH or not str(arguments[0]).endswith(".tmp")):
            step()
        creates = event == "open" and isinstance(arguments[2], int) and arguments[2] & os.O_CREAT
        # A full disk refuses a new file, but lets one be deleted.
        if THOROUGH and (event == "os.remove" if fault == "kill" else creates):
            step()

    def stepping(function):
        return lambda *arguments: (step(), function(*arguments))[1]

    os.fsync = stepping(os.fsync)
    RefWriter._transact = stepping(RefWriter._transact)
    sys.addaudithook(audit)


def disturb(project, fault, at):
    """False if the command ended before it had taken that many steps."""
    code = exit_code(fork(project, carry_on(project), lambda: inject(project, fault, at)))
    reached = bool((project.notes / "reached").read_bytes())
    # Merging packs is allowed to fail, and then the run completes all the same.
    allowed = {0} if not reached else {-signal.SIGKILL} if fault == "kill" else {0, 4}
    assert code in allowed, f"exit {code}"
    return reached


def finish_and_compare(project, expected):
    assert exit_code(fork(project, carry_on(project))) == 0, "resume did not complete"
    assert exit_code(fork(project, ["verify"])) == 0, "verify found a fault"
    project.git("fsck", "--strict", "--no-dangling")
    found = outcome(project)
    assert found == expected, {k: (v, expected[k]) for k, v in found.items() if v != expected[k]}


def undisturbed(folder, scenario):
    project = fresh_project(folder, scenario)
    began = time.monotonic()
    assert exit_code(fork(project, RUN)) == 0, (project.notes / "output").read_text()
    return outcome(project), time.monotonic() - began


def explained(project, trial, label):
    try:
        return trial()
    except AssertionError as error:
        sys.exit(f"{label}: {error}\n{(project.notes / 'output').read_text()}")


def every_step(folder, scenario, fault, shard, shards):
    expected, _ = undisturbed(folder, scenario)
    for at in itertools.count(1 + shard, shards):
        project = fresh_project(folder, scenario)

        def trial(project=project, at=at):
            if not disturb(project, fault, at):
                return False
            disturb(project, fault, 1 + at * 7 % 20)  # again, somewhere in the recovery
            finish_and_compare(project, expected)
            return True

        if not explained(project, trial, f"{fault} at step {at}"):
            print(f"{at - 1} steps")
            return


def soak(folder, scenario, kills, seed):
    chance = random.Random(seed)
    expected, seconds = undisturbed(folder, scenario)
    killed = runs = 0
    while killed < kills:
        project = fresh_project(folder, scenario)
        while killed < kills:
            pid = fork(project, carry_on(project))
            time.sleep(chance.uniform(0, seconds * 0.8))
            os.kill(pid, signal.SIGKILL)
            code = exit_code(pid)
            if code != -signal.SIGKILL:
                break
            killed += 1
        if code > 0:
            sys.exit(f"exit {code} after {killed} kills\n{(project.notes / 'output').read_text()}")
        explained(project, lambda p=project: finish_and_compare(p, expected), f"kill {killed}")
        runs += 1
    print(f"{killed} kills in {runs} runs: nothing lost, nothing doubled")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("fault", choices=["kill", "full", "soak"])
    parser.add_argument("folder", type=Path, help="where the trials are made")
    parser.add_argument("--scenario", choices=SCENARIOS, default="team")
    parser.add_argument("--shard", type=int, nargs=2, default=(0, 1))
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    preload()
    if options.fault == "soak":
        soak(options.folder / "trial", SCENARIOS[options.scenario], options.kills, options.seed)
    else:
        every_step(
            options.folder / "trial", SCENARIOS[options.scenario], options.fault, *options.shard
        )
