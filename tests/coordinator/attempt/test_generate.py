"""Running an agent: its surroundings, its errors and its time-out."""

import subprocess

import pytest

from tests.support.processes import is_alive


@pytest.mark.main_path
def test_an_error_costs_no_try_and_never_shows_in_a_prompt(project):
    project.agent(
        "flaky", "[ $TURNING_ATTEMPT -lt 3 ] && { echo outage >&2; exit 7; }", resumes=True
    )
    project.agent("talker", "echo fixed > app.txt; send a.md Hello")
    project.run("talker, flaky, idle")
    assert project.verdicts()[1:4] == [(2, "ERROR", "TODO")] * 2 + [(2, "UNCHECKED", "UNCHECKED")]
    assert project.prompt(2, 1) == project.prompt(2, 3)
    assert "Hello" in project.prompt(2, 3)
    assert "outage" not in project.prompt(3)


def test_a_time_out_stops_the_agent_and_keeps_its_files(project):
    project.configure(limits={"attempt_seconds": 2})
    project.agent(
        "stuck",
        'once stuck && { echo half > half.txt; setsid sleep 600 & echo $! > "$NOTES/pid"; wait; }',
    )
    project.run("stuck, fixer")
    assert project.events("attempt_recorded")[0]["failure"]["kind"] == "timeout"
    assert "half.txt" in project.code()
    pid = int((project.notes / "pid").read_text())
    assert not is_alive(pid)


def test_a_good_reply_that_quotes_a_rate_limit_is_just_a_reply(project):
    project.agent("quoter", "echo '429 rate limit reached'; echo '429 Too Many Requests' >&2")
    project.run("quoter, fixer")
    assert [verdict for _, verdict, _ in project.verdicts()] == ["UNCHECKED"] * 2


def test_nobody_waits_on_the_coordinators_stdin(project):
    project.agent("reader", "cat; echo fixed > app.txt; sleep 600 &")
    project.start("reader", "--check", "cat; grep -q fixed app.txt")
    assert project.spawn("resume", stdin=subprocess.PIPE).wait(timeout=120) == 0


def test_a_readers_edits_become_a_patch(project):
    project.agent(
        "meddler", "echo meddled > app.txt; echo x > new.txt; send a.md Hi", access="read"
    )
    done = project.run("fixer, meddler, idle")
    assert "kept as a patch" in done.err
    assert (project.code(), project.recorded("app.txt")) == (["app.txt"], "fixed\n")
    assert not (project.worktree() / "new.txt").exists()
    assert "+meddled" in project.turning("show", "2", "--json").json["patch"]
    assert project.bodies() == ["Hi"]


def test_every_agent_is_told_where_it_is_and_nothing_of_its_parent(project):
    project.agent("spy", 'env > "$NOTES/env"')
    leaks = {"CLAUDECODE": "1", "GIT_DIR": "/nowhere", "GIT_INDEX_FILE": "/nowhere/index"}
    project.run("fixer, spy", env=leaks)
    seen = dict(
        line.partition("=")[::2] for line in (project.notes / "env").read_text().splitlines()
    )
    assert not leaks.keys() & seen.keys()
    assert seen["TURNING_SESSION"]
    assert (
        seen.items()
        >= {
            "TURNING_RUN": "r",
            "TURNING_ADDRESS": "root/02",
            "TURNING_TURN": "2",
            "TURNING_ATTEMPT": "1",
            "TURNING_RUN_DIR": f"{project.worktree()}/.turning/run",
            "TURNING_OUTBOX": f"{project.worktree()}/.turning/run/outbox/root/02",
        }.items()
    )
