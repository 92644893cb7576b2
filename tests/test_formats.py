"""A run recorded by a release opens, whole, in every later one. Never record these again."""

import json
from pathlib import Path

import pytest

BUNDLE = Path(__file__).parent / "fixtures/format-1.bundle"


@pytest.fixture
def old(blank):
    blank.git("clone", "-q", "--branch=main", str(BUNDLE), ".")
    return blank


def test_every_run_verifies(old):
    statuses = {run["run"]: run["status"] for run in old.turning("runs", "--json").json}
    assert statuses == {"team": "waiting", "quest": "failed", "review": "completed"}
    for run in statuses:
        old.turning("verify", run)


def test_the_team_reads_whole_and_carries_on(old):
    events = [json.loads(line) for line in old.turning("events", "team").out.splitlines()]
    assert events[0]["format"] == 1
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert sum(event["type"] == "message" for event in events) > 128
    assert old.turning("artifacts", "plan.md@v2", "--run", "team").out == "plan 2\n"
    old.turning("resume", "team", "--trust", expect=3)
    old.turning("submit", "--run", "team", stdin="Looks right")
    old.turning("land", "team")
    assert (old.path / "app.txt").read_text() == "fixed\n"
    old.turning("verify", "team")


def test_the_quest_exports(old):
    rows = map(json.loads, old.turning("export", "quest").out.splitlines())
    assert [(row["state"], row["tries"]) for row in rows] == [
        ("PASS", 1),
        ("DONE", 3),
        ("SKIPPED", 0),
    ]
