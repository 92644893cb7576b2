"""Turning's side of each measure. Each trial gets an empty folder and returns its figures."""

import os
import statistics
import sys
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter, sleep

import psutil
import workload
from peers import INSTANT_AGENT
from repo import NEEDS_REVIEW, TURNING, Repo, allocated_mb, instant

from turning_git.coordinator.messages.post import post
from turning_git.coordinator.recovery import open_context
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import find_run
from turning_git.coordinator.writer.lock import open_journal, take_lock
from turning_git.record import definition
from turning_git.record.board import Draft
from turning_git.record.events import Claim
from turning_git.record.rules import Rule

_TIMINGS = 15


def events(home, count):
    """Each is folded, rendered, committed, synced and mirrored before the next begins."""
    repo = _team(home, ["true"], "a, a, a, a")
    before = allocated_mb(home)
    with _journal(repo) as journal:
        began = perf_counter()
        for number in range(count):
            draft = Draft(body=workload.message(number))
            claim = Claim(os.urandom(8).hex(), f"{number}.md", os.urandom(10).hex())
            post(journal, f"root/0{number % 4 + 1}", 1, draft, {}, claim)
            journal.flush()
    seconds = perf_counter() - began  # letting go of the run merges the last packs
    bodies = [event["body"] for event in repo.events("message")]
    assert bodies == [workload.message(number) for number in range(count)]
    return {"ms": seconds * 1000 / count, "mb": allocated_mb(home) - before}


def outbox(home, manner, count):
    repo = _team(home, [sys.executable, workload.__file__, manner, str(count)], "a")
    repo.run(TURNING, "resume", expect=NEEDS_REVIEW)
    assert len(repo.events("message")) == count
    return {"ms": float(repo.events("attempt_recorded")[0]["result"])}


def whole_turns(home, files, turns):
    repo = _team(home, ["sh", "-c", INSTANT_AGENT], f"{turns}, a", files)
    repo.run(TURNING, "resume", expect=NEEDS_REVIEW)
    assert all(event["change"]["count"] == 1 for event in repo.events("attempt_recorded"))
    first, end = repo.events("attempt_started")[0], repo.events("schedule_exhausted")[0]
    return {"ms": (instant(end) - instant(first)) * 1000 / turns}


def long_run(home, events):
    """A real loop whose turns each send up to 98 messages, and then `status` on it."""
    turns, messages = max(events // 100, 1), min(events - 5, 98)
    agent = [sys.executable, workload.__file__, "burst", str(messages)]
    repo = _team(home, agent, f"{turns // 2}, a, a" if turns > 1 else "a")
    loop = repo.run(TURNING, "resume", expect=NEEDS_REVIEW, weigh=True)
    assert len(repo.events("message")) == turns * messages
    [status] = _medians_ms(lambda: repo.run(TURNING, "status"))
    return {"mib": loop.mib, "status_ms": status}


def start_up(home):
    repo = Repo(home)
    ours, typer = _medians_ms(
        lambda: repo.run(TURNING, "plan", 't("Fix the tests", 3, builder, critic)', "--json"),
        lambda: repo.run(sys.executable, "-c", "import typer"),
    )
    return {"ms": ours, "typer_ms": typer}


def confined_command(home):
    """A check that does nothing, with the working out of its confinement."""
    repo = _team(home, ["true"], "a")
    os.environ["HOME"] = str(home)
    for number in range(100):  # each entry of home is a mount
        (home / f".{number}").mkdir()
    with _journal(repo) as journal, open_context(journal) as context:
        runner, path = context.main.runner, repo.worktree
        rules = [Rule("check", "run", {"run": ("true",)})]
        [plain] = _medians_ms(lambda: runner.check(rules, path, ()))
        runner.confine(definition.Sandbox())
        [confined] = _medians_ms(lambda: runner.check(rules, path, ()))
    return {"ms": confined, "plain_ms": plain, "added_ms": confined - plain}


def snapshot(home, files):
    repo = _team(home, ["true"], "a", files)
    repo.run("sh", "-c", "sleep 1; git status")  # git distrusts files as new as its index
    with _journal(repo) as journal, open_context(journal) as context:

        def edit_and_take():
            (repo.worktree / "src/0/0/0.py").write_text(os.urandom(8).hex())
            tree = context.main.worktree.snapshot().tree
            assert tree != journal.state.code
            context.main.worktree.settle(journal.state.seq, tree)

        def edit_and_ask():
            (repo.path / "src/0/0/0.py").write_text(os.urandom(8).hex())
            repo.run("git", "status")

        ours, status = _medians_ms(edit_and_take, edit_and_ask)
    return {"ms": ours, "git_status_ms": status}


def idle(home, seconds):
    repo = _team(home, ["sh", "-c", f"sleep {seconds + 3}; echo Done"], "a")
    with repo.spawn(TURNING, "resume") as loop:
        sleep(2)
        return {"percent": psutil.Process(loop.pid).cpu_percent(interval=seconds)}


def flood(home, source, stream):
    """One turn, whose agent prints 10 MB."""
    script = f"{source} | head -c 10000000 >&{stream}; echo Done"
    repo = _team(home, ["sh", "-c", script], "a")
    return {"seconds": repo.run(TURNING, "resume", expect=NEEDS_REVIEW).seconds}


def prompts(home, turns, resumes):
    """Two agents that each send one message a turn and give a result of 1,000 bytes."""
    script = (
        f'wc -c >> "$HOME/sizes"; "{sys.executable}" "{workload.__file__}" burst 1 > /dev/null; '
        "yes 'I changed a file.' | head -c 1000"
    )
    repo = _team(home, ["sh", "-c", script], f"{turns // 2}, a, a", resumes=resumes)
    repo.run(TURNING, "resume", expect=NEEDS_REVIEW)
    sizes = Path(home, "sizes").read_text().split()
    assert len(sizes) == turns
    return {"kb": sum(map(int, sizes)) / 1000}


def _team(home, command, members, files=1, resumes=True):
    repo = Repo(home, {"agents": {"a": {"command": command, "resumes": resumes}}}, files)
    repo.start(members)
    return repo


@contextmanager
def _journal(repo):
    os.environ["HOME"] = str(repo.home)
    refs = find_run("r", repo.path)
    with open_journal(take_lock(refs), Reporter()) as journal:
        yield journal


def _medians_ms(*jobs):
    """The jobs take turns, so that a busy moment falls on all of them."""

    def timed(job):
        began = perf_counter()
        job()
        return (perf_counter() - began) * 1000

    rounds = [[timed(job) for job in jobs] for _ in range(_TIMINGS)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]
