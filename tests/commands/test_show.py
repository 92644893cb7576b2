"""`show`, and the other commands that only read."""

import pytest

pytestmark = pytest.mark.main_path


def test_reading_commands(project):
    project.agent("talker", "echo fixed > app.txt; send a.md 'Hello all' 'artifacts: app.txt'")
    project.run("talker")
    project.turning("start", 't("Another", idle)')
    assert [run["run"] for run in project.turning("runs", "--json").json] == ["another", "r"]
    assert project.status()["run"] == "another"
    assert project.turning("status", "--json", cwd=project.worktree()).json["run"] == "r"
    assert "> Hello all" in project.turning("board", "r").out
    assert project.turning("artifacts", "app.txt@v1", "--run", "r").out == "fixed\n"
    assert project.turning("diff", "r", "--name-only").out == "app.txt\n"
    assert project.turning("log", "r", "--format=%s", "--", "app.txt").out.startswith("turn 1/1")
    assert (
        project.turning("rules", "r").out
        == "check: run grep -q fixed app.txt (judges the finished work)\n"
    )
    shown = project.turning("show", "1", "--run", "r", "--json").json
    assert shown["prompt"] == project.prompt(1)
    assert (shown["result"].strip(), shown["verdict"]) == ("talker took turn 1", "UNCHECKED")
    assert "+fixed" in shown["diff"]
    assert "## judge" in project.turning("explain").out
