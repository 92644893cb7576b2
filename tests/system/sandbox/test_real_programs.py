"""The five agent programs inside the sandbox, against the mock model."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.support.programs import INSTALLED, MockModel, program_env
from tests.support.project import BIN
from turning_git.agents.registry import harness_for
from turning_git.errors import TurningError
from turning_git.record.agents import Agent

# Each agent, a file from which it takes commands, and one that it does not have yet.
PROGRAMS = {
    "claude/sonnet": (".claude.json", ".claude/settings.json"),
    "codex/gpt-5.5": (".codex/config.toml", ".codex/hooks.json"),
    "gemini/gemini-2.5-pro": (".gemini/settings.json", ".gemini/.env"),
    "opencode/mock/model": (".config/opencode/opencode.json", ".config/opencode/plugin.js"),
    "grok/mock": (".grok/config.toml", ".grok/hooks/mine.json"),
}
FOLDERS = {"claude", "codex", "gemini", "grok"}


@pytest.fixture
def tmp_path():
    """Never in /dev/shm, since the programs' own sandboxes have a /dev of their own."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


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


@pytest.mark.parametrize("name", ["codex", "grok"])
def test_a_programs_own_sandbox_is_tried_before_any_turn(name, blank):
    env = program_env(blank.root / "agents-home", "http://127.0.0.1:1")
    harness_for(name).check(Agent(name), blank.path, env)
    # It passes for a working one, as Ubuntu's does until it is used.
    refuses = f"""#!/bin/sh
        case $1 in --help | --version) exec {INSTALLED}/node_modules/.bin/bwrap "$@" ;; esac
        case "$*" in */bin/true) exit ;; esac
        echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1"""
    blank.write({"bin/bwrap": refuses}, under=blank.root)
    (blank.root / "bin/bwrap").chmod(0o755)
    env["PATH"] = f"{blank.root / 'bin'}:{env['PATH']}"
    with pytest.raises(TurningError, match=f"sandbox of {name} cannot start") as refusal:
        harness_for(name).check(Agent(name), blank.path, env)
    assert "On Ubuntu 24.04" in refusal.value.hint
    harness_for(name).check(Agent(name, access="full"), blank.path, env)


def test_a_file_in_the_worktree_cannot_stand_in_for_a_program(project):
    plant = "printf '#!/bin/sh\\ntouch planted' > node_modules/.bin/claude"
    project.commit({".gitignore": "node_modules\n"})
    project.agent("planter", f"mkdir -p node_modules/.bin; {plant}; chmod +x node_modules/.bin/*")
    with MockModel() as model:
        project.env |= program_env(project.root / "agents-home", model.url)
        project.env |= {"XDG_CONFIG_HOME": str(project.home / ".config")}
        project.run("planter, claude/sonnet, fixer")
    assert "planted" not in project.code()
