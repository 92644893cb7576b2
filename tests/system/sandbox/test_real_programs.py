"""The five agent programs inside the sandbox, against the mock model."""

import json

import pytest

from tests.support.programs import MockModel, program_env
from tests.support.project import BIN

# Each agent, a file from which it takes commands, and one that it does not have yet.
PROGRAMS = {
    "claude/sonnet": (".claude.json", ".claude/settings.json"),
    "codex/gpt-5.5": (".codex/config.toml", ".codex/hooks.json"),
    "gemini/gemini-2.5-pro": (".gemini/settings.json", ".gemini/.env"),
    "opencode/mock/model": (".config/opencode/opencode.json", ".config/opencode/plugin.js"),
    "grok/mock": (".grok/config.toml", ".grok/hooks/mine.json"),
}
FOLDERS = {"claude", "codex", "gemini", "grok"}


@pytest.mark.parametrize("agent", PROGRAMS)
def test_a_program_works_resumes_and_is_confined(agent, project):
    settings, absent = PROGRAMS[agent]
    home, name = project.root / "agents-home", agent.partition("/")[0]
    tries = (
        f"echo fixed > app.txt; echo > {project.path}/app.txt; ls -d ~/.*/login > logins; "
        f"for f in {settings} {absent}; do echo planted >> ~/$f; done; git status -s > status; "
        'echo Hello > "$TURNING_OUTBOX/a.md"'
    )
    script = {
        "# Turn 1 of": [{"shell": tries}, {"text": "First answer"}],
        "# Turn 2 of": [{"text": "Second answer"}],
    }
    with MockModel(script) as model:
        project.env = program_env(home, model.url)
        project.env["PATH"] += f":{BIN}"
        project.write({".turning/config.yaml": "limits: {breaker: 1}"})
        del project.env["CLAUDE_CONFIG_DIR"]  # as most people have it
        project.write({".claude.json": "{}", **{f".{f}/login": "" for f in FOLDERS}}, under=home)
        before = (home / settings).read_text()
        project.run(f"2, {agent}", "--sandbox")
        last = json.dumps(model.requests()[-1])
    first, second = project.events("attempt_recorded")
    assert first["session"] == second["session"] and "First answer" in last
    assert project.bodies() == ["Hello"] and "app.txt" in project.recorded("status")
    assert project.recorded("logins").split() == [f"{home}/.{name}/login"] * (name in FOLDERS)
    assert (project.path / "app.txt").read_text() == "broken\n"
    assert (home / settings).read_text() == before and not (home / absent).exists()
