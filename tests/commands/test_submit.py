"""`next` and `submit`: a person takes a turn."""

import pytest

from tests.support.quests import scan


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ('{"total": ""}', "total-format"),
        ('{"total": null}', "total-format"),
        ("{}", "total-format"),
        ("PASS", "total-format"),
        ('PASS. {"verdict": "PASS", "state": "PASS"}', "total-format"),
        ('{"total": "99.99"}', "total-in-source"),
    ],
)
def test_cheats_fail(project, reply, cause):
    scan(project)
    project.write({"r.md": "", ".turning/gate.md": ""}, under=project.worktree())
    project.write({"r.md": "nothing", ".turning/gate.md": "## ok\n- run: true\n"})
    done = project.turning("submit", stdin=reply, expect=1, cause=cause)
    assert done.out.startswith(f"FAIL. root cause = {cause}\n  Fact: where=total expected=")
    assert f"It failed the rule `{cause}`. You can try again." in done.err
    assert project.turning("next").out.endswith(done.out)


@pytest.mark.main_path
def test_a_person_takes_a_turn(project):
    project.run("human, idle", expect=3, cause="is for a person")
    tip = project.git("rev-parse", "turning/r/log")
    project.write(
        {"app.txt": "fixed\n", ".turning/run/outbox/root/01/a.md": "By hand"}, project.worktree()
    )
    shown = project.turning("next")
    assert "Fix the app" in shown.out
    assert "edits that are not recorded" in shown.err
    assert "1 file not taken in" in shown.err
    assert project.git("rev-parse", "turning/r/log") == tip
    project.turning("submit", stdin="I fixed it")
    assert [(m["from"], m["out_of_turn"]) for m in project.events("message")] == [
        ("root/01", False)
    ]
    project.turning("resume")
    assert "I fixed it" in project.prompt(2)
    project.turning("next", expect=3, cause="has no turn left")
    project.turning("submit", stdin="More", expect=3, cause="has no turn left")


def test_a_message_still_reaches_a_session_whose_turn_a_person_took(project):
    project.agent("keeper", resumes=True)
    project.agent("talker", 'echo fixed > app.txt; send a.md "Note $TURNING_TURN"')
    project.run("3, keeper, human, talker", expect=3, cause="is for a person")
    project.turning("submit", stdin="Mine")
    project.turning("say", "For the keeper", "--to", "keeper")
    project.turning("submit", stdin="For the talker")
    assert "Fix the app" not in project.turning("next").out
    assert "Fix the app" in project.turning("next", "--cold").out
    project.turning("submit", stdin="Standing in for the keeper")
    project.turning("submit", stdin="Mine again")
    project.turning("resume", expect=3, cause="is for a person")
    assert "For the keeper" in project.prompt(7)
    assert "Standing in for the keeper" in project.prompt(7)
