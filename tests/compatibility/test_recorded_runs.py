"""Whatever a release recorded can be taken up, and finished, by every later one."""

from collections import defaultdict
from typing import get_args

import pytest

from tests.compatibility.recorded import (
    FIXTURES,
    RUNS,
    clone,
    clone_log_alone,
    remote_of,
    work_commits,
)
from tests.compatibility.surface import RELEASE_1
from turning_git.record.events import FORMAT, AnyEvent


def tags(project, run):
    return project.git("for-each-ref", f"refs/tags/turning/{run.name}/").splitlines()


def facts(events):
    """What a fork keeps of each event."""
    names = ("type", "turn", "address", "item", "verdict", "result", "body", "digest")
    return [
        [*map(event.get, names), (event.get("change") or {}).get("tree")] for event in events[1:]
    ]


@pytest.mark.parametrize("has", ["everything", "the-log-alone"])
@pytest.mark.parametrize("run", RUNS, ids=str)
def test_a_recorded_run_opens_verifies_resumes_forks_and_lands(blank, run, has):
    remote = remote_of(blank, run.bundle)
    events, recorded_tags = remote.events(run=run.name), tags(remote, run)
    if has == "everything":
        project = clone(blank, run.bundle)
    else:
        project = clone_log_alone(blank, run)
        for commit in work_commits(events):
            assert project.sh(["git", "cat-file", "-e", commit]).code
        assert tags(project, run) == []

    assert project.status(run.name)["status"] == run.status
    assert project.turning("verify", run.name, "--json").json["events"] == len(events)

    run.finish(project)
    now = project.events(run=run.name)
    assert now[: len(events)] == events
    branch = f"{events[0]['base']}..turning/{run.name}/work"
    assert project.git("rev-list", "--first-parent", "--reverse", branch).split() == work_commits(
        now
    )
    assert set(recorded_tags) <= set(tags(project, run))

    assert_forks(project, run, events)
    assert_lands(project, run)
    project.turning("verify", run.name)


def assert_forks(project, run, events):
    attempts = [event for event in events if event["type"] == "attempt_recorded"]
    last = [event for event in attempts if event["state"] != "TODO"][-1]
    fork = project.turning("fork", run.name, "--at", str(last["turn"]), "--name=fork", "--json")
    assert fork.json["run"] == "fork"
    kept = last["seq"]
    assert facts(project.events(run="fork")[:kept]) == facts(events[:kept])
    project.turning("verify", "fork")


def assert_lands(project, run):
    before = project.git("rev-parse", "main")
    if run.ends == "cancelled":
        project.turning("land", run.name, expect=1, cause="is cancelled")
        assert project.git("rev-parse", "main") == before
    landed = project.turning("land", run.name, "--json", *["--force"] * (run.ends == "cancelled"))
    # Landing approves.
    assert landed.json["status"] == {"needs_review": "completed"}.get(run.ends, run.ends)
    assert landed.json["landed"] == (project.git("rev-parse", "main") if run.lands else None)
    changed = project.git("diff", "--name-only", "-z", before, "main").split("\0")[:-1]
    assert sorted(changed) == sorted(run.lands)
    assert project.git("diff", "--name-only", f"turning/{run.name}/work") == ""


def test_the_table_has_every_run_of_every_bundle(blank):
    found = {
        (bundle.stem, ref.split("/")[3])
        for bundle in FIXTURES.glob("*.bundle")
        for ref in blank.git("bundle", "list-heads", bundle).split()
        if ref.endswith("/log")
    }
    assert found == {(run.bundle, run.name) for run in RUNS}


def test_the_bundled_work_branches_are_what_the_events_name(blank):
    """The other tests compare a rebuilt branch with the events, since not every bundle has one."""
    compared = 0
    for run in RUNS:
        remote = remote_of(blank, run.bundle)
        tip = remote.git("branch", "--format=%(objectname)", "--list", f"turning/{run.name}/work")
        if tip:
            events = remote.events(run=run.name)
            assert tip == [events[0]["base"], *work_commits(events)][-1], run
            compared += 1
    assert compared


def test_the_bundles_hold_every_type_of_event_of_each_format(blank):
    types = defaultdict(set)
    for run in RUNS:
        log = remote_of(blank, run.bundle).events(run=run.name)
        types[log[0]["format"]] |= {event["type"] for event in log}
    assert types[1] == set(RELEASE_1["events"])
    assert types[FORMAT] == {event.__struct_config__.tag for event in get_args(AnyEvent)}
    assert {number: len(found) for number, found in types.items()} == {1: 24, 2: 45}
