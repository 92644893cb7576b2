"""Trials of quests. Each gets an empty folder and returns its figures."""

import os
import statistics
import sys
from itertools import pairwise

import models
from repo import HALTED, TURNING, Repo, instant

_ANSWER = """echo '{"total": "12.50"}'"""
_QUEST = """\
---
items: items.csv
id: number
agent: a
export: out.jsonl
---
# Task
Find the amount due in: {{ item.text }}

# Gate
## in-source
- field: total
- quoted-from: text
"""
_SKIP_EARLY_ITEMS = """
## early
- field: early
- matches: ^no$
- level: skip
"""
_EDITING_QUEST = """\
---
items: src/**/*.py
agent: a
edits: true
---
# Task
Edit {{ item.path }}

# Gate
## edited
- run: `grep -q edited {{ item.path }}`
"""
_ATTEMPTS = 200


def attempts(home, items, at_the_end=False):
    """An instant agent answers 200 items: the first, or the last with all others skipped."""
    first = items - _ATTEMPTS if at_the_end else 1
    agent = f"[ $TURNING_ITEM != {first + _ATTEMPTS} ] && {_ANSWER}"  # an error halts the loop
    repo = _quest(home, _shell(agent), items, first)
    scan = repo.run(TURNING, "scan", "r.md", weigh=True)
    os.sync()
    repo.run(TURNING, "loop", expect=HALTED)
    passed = [instant(e) for e in repo.events("attempt_recorded") if e["verdict"] == "PASS"]
    assert len(passed) == _ATTEMPTS
    ms = statistics.mean(later - earlier for earlier, later in pairwise(passed)) * 1000
    return {"ms": ms, "scan_seconds": scan.seconds, "scan_mib": scan.mib}


def side_by_side(home, items, jobs):
    """The whole of `turning loop`, over items that each take a second."""
    repo = _quest(home, _shell(f"sleep 1; {_ANSWER}"), items)
    repo.run(TURNING, "scan", "r.md")
    loop = repo.run(TURNING, "loop", "--jobs", str(jobs))
    _require_all_answered(repo, items)
    return {"seconds": loop.seconds}


def edits_side_by_side(home, files, jobs):
    """The whole of `turning loop`. Each item is a file, which takes two seconds to edit."""
    agent = 'sleep 2; echo edited >> "$TURNING_ITEM"; echo Done'
    repo = Repo(home, {"agents": {"a": {"command": ["sh", "-c", agent]}}}, files)
    (repo.path / "r.md").write_text(_EDITING_QUEST)
    repo.run(TURNING, "scan", "r.md")
    loop = repo.run(TURNING, "loop", "--jobs", str(jobs))
    edited = [path.read_text().count("edited") for path in repo.worktree.glob("src/**/*.py")]
    assert edited == [1] * files
    return {"seconds": loop.seconds}


def over_http(home, items, jobs, is_plain=False):
    """The whole of `turning loop`, or of a script that keeps no record, on a half-second model."""
    with models.slow_model(items) as url:
        repo = _quest(home, {"use": "openai/m", "base_url": url}, items)
        repo.run(TURNING, "scan", "r.md")
        os.sync()
        ours = (TURNING, "loop", "--jobs", str(jobs))
        before = os.times()
        loop = repo.run(*(sys.executable, models.__file__, url, str(jobs)) if is_plain else ours)
        cpu = sum(os.times()[2:4]) - sum(before[2:4])
    _require_all_answered(repo, items)
    return {"seconds": loop.seconds, "cpu_seconds": cpu}


def _require_all_answered(repo, items):
    row = '{{"id": "{}", "state": "PASS", "tries": 1, "result": {{"total": "12.50"}}}}\n'
    assert (repo.path / "out.jsonl").read_text() == "".join(map(row.format, range(1, items + 1)))


def _shell(script):
    return {"command": ["sh", "-c", script]}


def _quest(home, agent, items, first=1):
    settings = {"agents": {"a": agent}, "limits": {"breaker": 1}}
    repo = Repo(home, settings)
    (repo.path / "r.md").write_text(_QUEST + (_SKIP_EARLY_ITEMS if first > 1 else ""))
    with (repo.path / "items.csv").open("w") as file:
        file.write("number,early,text\n")
        for number in range(1, items + 1):
            text = f"Invoice {number:06} for goods delivered. Please pay 12.50 within thirty days."
            file.write(f"{number},{'yes' if number < first else 'no'},{text}\n")
    return repo
