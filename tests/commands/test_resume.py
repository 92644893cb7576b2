"""`resume` carries on from wherever a run stopped."""

import signal

import pytest


@pytest.mark.main_path
def test_a_killed_run_resumes_at_its_turn_and_keeps_a_file_added_by_hand(halfway):
    halfway.kill_mid_turn()
    assert halfway.status().items() >= {"status": "interrupted", "next": "root/02"}.items()
    halfway.write({"by-hand.txt": "mine\n"}, under=halfway.worktree())
    (halfway.path / "below").mkdir()
    halfway.turning("resume", cwd=halfway.path / "below")
    assert [e["turn"] for e in halfway.events("attempt_recorded")] == [1, 2]
    assert halfway.events("attempt_interrupted")[0]["change"]["files"] == [
        "by-hand.txt",
        "half.txt",
    ]
    assert halfway.bodies() == ["Sent before the crash"]
    assert "session_reconstructed" not in halfway.kinds()
    halfway.assert_sound()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_discard_puts_the_code_back_and_the_log_keeps_it(halfway, number):
    halfway.kill_mid_turn(number)
    halfway.turning("resume", "--discard")
    assert halfway.code() == ["app.txt"]
    assert "+half" in halfway.git("log", "-p", "turning/r/log", "--", "half.txt")
    halfway.assert_sound()


def test_a_checked_out_log_branch_halts_the_run(project):
    project.start("fixer")
    project.git("switch", "-q", "turning/r/log")
    tip = project.git("rev-parse", "HEAD")
    project.turning("resume", expect=4, cause="checked out")
    assert project.git("rev-parse", "HEAD") == tip
    project.git("switch", "-q", "main")
    project.turning("resume")


def test_a_failed_run_is_judged_again_after_a_fix_by_hand(project):
    project.run("idle", expect=1, cause="Failed the rule `check`")
    project.write({"app.txt": "fixed\n"}, under=project.worktree())
    project.turning("resume")
    assert [event["type"] for event in project.events()[-2:]] == ["user_edit", "run_completed"]
    tip = project.git("rev-parse", "turning/r/log")
    project.turning("resume")
    assert project.git("rev-parse", "turning/r/log") == tip


def test_a_run_goes_on_under_the_settings_that_it_froze(project):
    project.write({".turning/gate.md": "## tests\n- run: `grep -q fixed app.txt`\n"})
    project.turning("start", 't("Fix it", idle)', "--name", "r")
    project.write(
        {".turning/gate.md": "## tests\n- run: `true`\n", ".turning/config.yaml": "nonsense: ["}
    )
    project.turning("resume", expect=1, cause="Failed the rule `tests`")
