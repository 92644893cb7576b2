"""A run recorded by a release opens, whole, in every later one. Never record these again."""

import json
from pathlib import Path

import pytest

BUNDLE = Path(__file__).parents[1] / "fixtures/format-1.bundle"
FLEET_BUNDLE = BUNDLE.with_name("format-1-fleet.bundle")


@pytest.fixture
def old(blank):
    blank.git("clone", "-q", "--branch=main", str(BUNDLE), ".")
    return blank


@pytest.fixture
def old_fleet(blank):
    """A fleet's run pushes as it goes, so its remote cannot be the bundle itself."""
    remote = blank.root / "remote.git"
    blank.git("clone", "-q", "--bare", str(FLEET_BUNDLE), str(remote))
    blank.git("clone", "-q", "--branch=main", str(remote), ".")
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
    old.turning("resume", "team", "--trust", expect=3, cause="is for a person")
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


def test_a_fleets_team_shows_its_workers_and_is_taken_back(old_fleet):
    old_fleet.turning("verify", "team")
    events = [json.loads(line) for line in old_fleet.turning("events", "team").out.splitlines()]
    assert events[0]["format"] == 1
    claims = [event["worker"] for event in events if event["type"] == "run_claimed"]
    assert [worker.partition("-")[0] for worker in claims] == ["alpha", "beta"]
    assert old_fleet.status("team")["reason"] == "paused"
    old_fleet.turning("resume", "team", "--trust")
    remote = old_fleet.at(old_fleet.root / "remote.git")
    assert remote.events(run="team")[-1]["type"] == "run_completed"
    assert remote.recorded("app.txt", "team") == "fixed\n"
    old_fleet.turning("verify", "team")


def test_a_fleets_shards_export_as_one_quest(old_fleet):
    old_fleet.turning("verify", "quest")
    assert [shard["turns_done"] for shard in old_fleet.status("quest")["shards"]] == [2, 1]
    rows = map(json.loads, old_fleet.turning("export", "quest").out.splitlines())
    assert [row["result"]["word"] for row in rows] == ["w1", "w2", "w3"]
