import shutil
from pathlib import Path

import pytest

from tests.support.project import BIN

pytestmark = pytest.mark.main_path


def test_doctor_names_each_fault(project):
    project.configure(default="fixer")
    project.agent("ghost", command=["no-such-agent"])
    project.write(
        {
            ".turning/gate.md": "## lint\n- run: no-such-linter src\n",
            ".turning/teams/mine.t": 't("x", fixr)',
        }
    )
    found = project.faults()
    assert list(found) == ["gate", "agent ghost", "preset mine"]
    assert "no-such-linter" in found["gate"]
    project.write({".turning/config.yaml": "setpu: x"})
    assert "line 1: unknown key" in project.faults()["settings"]


def test_a_repository_that_has_only_quests_needs_no_builder(project):
    project.env["PATH"] = f"{BIN}:{Path(shutil.which('git')).parent}"
    assert list(project.faults()) == ["agent builder"]
    quest = "---\nitems: a.csv\nagent: {}\n---\n# Task\n{{{{ item.text }}}}\n"
    project.agent("reader")
    project.write({"jobs/a.md": quest.format("reader"), "README.md": "---\nitems: 3\n---\n"})
    assert project.faults(expect=0) == {}
    project.write({"jobs/a.md": quest.format("raeder")})
    assert list(project.faults()) == ["quest jobs/a.md"]
