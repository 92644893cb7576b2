"""What stops the loop, and how its end is announced."""

import json

import pytest


def test_the_breaker_halts_after_doubling_waits_and_resume_goes_on(project):
    project.configure(limits={"breaker": 3, "backoff_seconds": 0.01})
    project.agent("mute", '[ -e "$NOTES/mended" ] || exit 0')
    done = project.run("mute, fixer", expect=4, cause="3 errors in a row")
    assert [line.split()[3] for line in done.err.split("\n") if "backing off" in line] == [
        "0.01",
        "0.02",
    ]
    assert [event["reason"] for event in project.events("run_halted")] == ["breaker"]
    (project.notes / "mended").touch()
    project.turning("resume")


@pytest.mark.main_path
def test_a_detached_run_can_be_waited_for_and_notifies(project):
    project.configure(notify='cat >> "$NOTES/notified"')
    project.agent("slow", "hang")
    assert project.run("slow, fixer", "--detach", "--json").json["status"] == "running"
    project.turning("wait", "--timeout", "0.1", expect=4, cause="still running")
    project.release()
    assert project.turning("wait", "--json").json["status"] == "completed"
    assert json.loads((project.notes / "notified").read_text())["type"] == "run_completed"


def test_a_budget_halts_the_run_until_it_is_raised(project):
    project.run("idle, fixer", "--max-minutes", "0.00001", expect=4, cause="--max-minutes")
    assert project.status().items() >= {"reason": "budget", "turns_done": 1}.items()
    project.turning("resume", expect=4, cause="--max-minutes")
    project.turning("resume", "--max-minutes", "10")
