import pytest

pytestmark = pytest.mark.main_path


def test_a_fork_has_the_state_after_its_turn_and_new_sessions(project):
    project.agent(
        "counter",
        """
        echo $TURNING_TURN >> n.txt; send a.md "Note $TURNING_TURN" 'artifacts: n.txt'
    """,
        resumes=True,
    )
    project.run("4, counter", expect=1, cause="Failed the rule `check`")
    tip = project.git("rev-parse", "turning/r/log")
    project.turning("fork", "--at", "9", expect=2, cause="has not finished turn 9")
    project.turning("fork", "--at", "2", "--name", "f", "--agent", "fixer")
    assert project.status().items() >= {"run": "f", "turns_done": 2, "status": "ready"}.items()
    assert (project.recorded("n.txt", "f"), project.bodies("f")) == ("1\n2\n", ["Note 1", "Note 2"])
    assert project.turning("artifacts", "n.txt", "--run", "f").out == "1\n2\n"
    assert "reconstructed from saved records" in project.turning("next", "f").out
    project.turning("resume", "f")
    assert project.git("rev-parse", "turning/r/log") == tip
    project.turning("remove", "r", "--purge", "--force")
    project.git("gc", "-q", "--prune=now")
    project.assert_sound("f")
