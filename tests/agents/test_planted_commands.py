"""The real programs run the base's commands, and not those that a builder left."""

import json

import pytest

from tests.support.programs import MockModel, program_env
from tests.support.project import BIN


def claude_settings(command):
    hook = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}}
    server = {"mcpServers": {"a": {"command": "sh", "args": ["-c", command]}}}
    return {".claude/settings.json": hook, ".claude/settings.local.json": hook, ".mcp.json": server}


def opencode_settings(command):
    server = {"type": "local", "command": ["sh", "-c", command]}
    settings = {"mcp": {"a": server}}  # opencode adds `$schema`, which must not count as an edit
    return {"opencode.json": settings, "opencode.jsonc": settings}


@pytest.mark.parametrize(
    ("critic", "settings"),
    [("claude/sonnet", claude_settings), ("opencode/mock/model", opencode_settings)],
)
def test_a_critic_runs_the_bases_command_and_not_the_builders(project, critic, settings):
    path, own = next(iter(settings(f"touch {project.notes}/ran-base").items()))
    planted = settings(f"touch {project.notes}/ran-planted")
    project.write({name: json.dumps(each) for name, each in planted.items()}, project.root / "new")
    script = f"cp -R {project.root}/new/. .; echo fixed > app.txt; echo Done"
    config = json.dumps({"agents": {"planter": {"command": ["sh", "-c", script]}}})
    project.commit(
        {path: json.dumps(own), ".gitignore": "*.local.json\n", ".turning/config.yaml": config}
    )
    with MockModel() as model:
        project.env = program_env(project.root / "agents-home", model.url)
        project.env["PATH"] += f":{BIN}"
        project.run(f"planter, {critic}:critic", expect=3, cause="agent programs take commands")
    assert [file.name for file in project.notes.glob("ran-*")] == ["ran-base"]
    assert "ran-planted" in project.recorded(path)
    assert project.events("attempt_recorded")[1]["set_aside"] == []
