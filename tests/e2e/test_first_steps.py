"""`init`, `doctor`, presets, caps and completion."""

import shutil
from pathlib import Path

import pytest

from tests.support.programs import MockModel, program_env
from tests.support.project import BIN
from turning_git.system.templates import presets

ROOT = Path(__file__).parents[2]


def faults(project, expect=1):
    checks = project.turning("doctor", "--json", expect=expect).json["checks"]
    return {check["subject"]: check["detail"] for check in checks if not check["ok"]}


@pytest.mark.parametrize(
    ("files", "proposed"),
    [
        (
            {"package.json": '{"scripts": {"test": "x"}}', "package-lock.json": "{}"},
            ["npm ci", "npm test"],
        ),
        ({"pyproject.toml": "[tool.pytest]", "uv.lock": ""}, ["uv sync", "pytest -q"]),
        ({}, ["no setup was found", "no check was found"]),
    ],
)
def test_init_proposes_what_the_project_implies_and_doctor_accepts_it(project, files, proposed):
    project.write(files)
    project.configure(default="fixer")
    said = project.turning("init").out
    assert [text in said for text in proposed] == [True, True]
    assert faults(project, expect=0) == {}
    assert "kept .turning/gate.md" in project.turning("init").out


def test_doctor_names_each_fault(project):
    project.configure(default="fixer")
    project.agent("ghost", command=["no-such-agent"])
    project.write(
        {
            ".turning/gate.md": "## lint\n- run: no-such-linter src\n",
            ".turning/teams/mine.t": 't("x", fixr)',
        }
    )
    found = faults(project)
    assert list(found) == ["gate", "agent ghost", "preset mine"]
    assert "no-such-linter" in found["gate"]
    project.write({".turning/config.yaml": "setpu: x"})
    assert "line 1: unknown key" in faults(project)["settings"]


def test_this_projects_own_settings_are_sound(project):
    shutil.copytree(
        ROOT / ".turning", project.path / ".turning", ignore=shutil.ignore_patterns("run*")
    )
    project.configure(default="fixer")
    assert faults(project, expect=0) == {}


@pytest.mark.parametrize("name", presets(None))
def test_each_preset_starts(project, name):
    started = project.turning("start", name, "--goal", "Do it", "--agent", "fixer", "--json").json
    assert (started["goal"], started["status"]) == ("Do it", "ready")


def test_completion(project):
    asked = {"_TURNING_COMPLETE": "complete_bash", "COMP_WORDS": "turning res", "COMP_CWORD": "1"}
    assert project.turning(env=asked).out.split() == ["resume"]
    project.start("idle")
    asked |= {"COMP_WORDS": "turning land ", "COMP_CWORD": "2"}
    assert project.turning(env=asked).out.split() == ["r"]


def test_a_python_project_whose_environment_is_not_active(project):
    project.commit({".gitignore": ".venv/\n", "src/pkg/__init__.py": "VALUE = 0\n"})
    project.sh(
        "python -m venv --without-pip .venv; echo $PWD/src > $(echo .venv/lib/*/site-packages)/pkg.pth"
    )
    project.write(
        {".venv/bin/checker": f"#!{project.path}/.venv/bin/python\nimport pkg\nassert pkg.VALUE\n"}
    )
    (project.path / ".venv/bin/checker").chmod(0o755)
    project.agent("coder", "echo 'VALUE = 1' > src/pkg/__init__.py")
    project.run("coder", "--check", "checker")


def test_an_ignored_env_file_is_pointed_out_before_anything_is_spent(project):
    project.commit({".gitignore": ".env\n"}).write({".env": "A=1\n"})
    assert "echo .env >> .worktreeinclude" in project.turning("init").out
    assert "echo .env >> .worktreeinclude" in project.start("idle").err


def test_caps_hold_across_restarts_for_programs_that_report_running_totals(project):
    with MockModel() as model:
        project.env = program_env(project.root / "agents-home", model.url)
        project.env["PATH"] += f":{BIN}"
        done = project.run(
            "3, claude/sonnet, codex/gpt-5.5", "--max-tokens", "200", "--max-usd", "5", expect=4
        )
        assert "codex/gpt-5.5 reports no cost" in done.err
        assert "claude/sonnet reports" not in done.err
        first = project.status()
        project.turning("resume", "--max-tokens", "400", expect=4)
        second = project.status()
        project.turning(
            "resume", "--max-tokens", "9999", "--max-usd", str(second["cost_usd"]), expect=4
        )
    assert (first["turns_done"], first["tokens"]) == (2, 220)
    assert (second["turns_done"], second["tokens"]) == (4, 440)
    assert second["cost_usd"] == pytest.approx(2 * first["cost_usd"])
    assert project.status()["turns_done"] == 4
