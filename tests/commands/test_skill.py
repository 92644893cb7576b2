"""The skill that teaches an interactive agent to use turning."""

import json
import re

import pytest

from tests.support.mimic import MIMIC
from tests.support.programs import MockModel, program_env
from turning_git.system.templates import template


def test_every_command_in_the_skill_works(project):
    project.agent("member", MIMIC)
    project.configure(default="member")
    project.commit({"Makefile": "test:\n\tgrep -q fixed app.txt\n"})
    blocks = re.findall(r"```sh\n(.*?)```", template("skill/SKILL.md", None), re.DOTALL)
    commands = "".join(blocks).splitlines()
    assert len(commands) > 20
    for command in commands:
        done = project.sh(command)
        assert done.code == 0, f"{command}\n{done.text}"
    assert (project.path / "app.txt").read_text() == "fixed\n"


@pytest.mark.main_path
def test_an_edited_copy_is_not_overwritten_unasked(project):
    copy = project.home / ".agents/skills/turning-teams/SKILL.md"
    for _ in range(2):
        project.turning("skill", "install", "--user")
    copy.write_text(edited := copy.read_text().replace("Always give", "Never give"))
    project.turning("skill", "install", "--user", expect=1, cause="has been edited")
    assert copy.read_text() == edited
    project.turning("skill", "install", "--user", "--force")
    assert "Always give" in copy.read_text()


@pytest.mark.parametrize(
    "program",
    [
        "claude -p --model sonnet",
        "codex exec -m gpt-5.5 -",
        "gemini -m gemini-2.5-pro --skip-trust --approval-mode yolo",
        "opencode run -m mock/model",
    ],
    ids=lambda program: program.split()[0],
)
def test_the_real_programs_discover_it(project, program):
    project.turning("skill", "install")
    with MockModel() as model:
        project.env = program_env(project.root / "agents-home", model.url)
        done = project.sh(program, stdin="Hello", env={"GEMINI_CLI_TRUST_WORKSPACE": "true"})
        requests = json.dumps(model.requests())
    assert done.code == 0, done.text
    assert "turning-teams" in requests
