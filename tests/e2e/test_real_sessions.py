"""What becomes of a real program's session and errors, seen from the command line."""

import shutil

import pytest

from tests.support.programs import MockModel, program_env
from tests.support.project import BIN


@pytest.fixture
def serve(project):
    def serve(model):
        project.env = program_env(project.root / "agents-home", model.url) | {"CLAUDECODE": "1"}
        project.env["PATH"] += f":{BIN}"

    return serve


def test_a_session_resumes_from_a_subdirectory_and_is_reconstructed_once_lost(project, serve):
    with MockModel() as model:
        serve(model)
        project.run("claude/sonnet", expect=1)
        (below := project.path / "below").mkdir()
        project.turning("extend")
        assert "reconstructed" not in project.turning("resume", cwd=below, expect=1).err
        shutil.rmtree(project.root / "agents-home/.claude/projects")
        project.turning("extend")
        assert "reconstructed" in project.turning("resume", expect=1).err
        assert "reconstructed from saved records" in str(model.requests()[-1])
    first, second, third = (event["session"] for event in project.events("attempt_recorded"))
    assert first == second != third


def test_a_kill_during_a_first_turn_leaves_no_session_to_trip_over(project, serve):
    with MockModel({"# Turn 1 of": [{"text": "Too late", "delay": 60}]}) as model:
        serve(model)
        project.start("claude/sonnet")
        loop = project.spawn("resume")
        project.wait_for(lambda: "# Turn 1 of" in str(model.requests()))
        loop.kill()
        loop.wait()
    with MockModel() as model:
        serve(model)
        project.turning("resume", expect=1)
    assert [event["verdict"] for event in project.events("attempt_recorded")] == ["UNCHECKED"]


def test_a_failed_login_halts_at_once(project, serve):
    with MockModel({"# Turn 1 of": [{"status": 401}]}) as model:
        serve(model)
        assert "log in to claude" in project.run("claude/sonnet", expect=4).out
    assert len(project.events("attempt_recorded")) == 1
