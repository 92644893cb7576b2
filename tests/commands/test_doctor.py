import pytest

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
