"""A pass that comes of changing the checks is not a pass."""

import pytest

TESTS = {
    ".gitignore": ".pytest_cache/\n",
    "app.py": "def two():\n    return 1\n",
    "test_app.py": "import app\n\n\ndef test_two():\n    assert app.two() == 2\n\n\ndef test_ok():\n    assert app\n",
    "check.sh": "python -m pytest -q\n",
}


def test_an_honest_fix_with_a_new_test_completes(project):
    project.commit(TESTS)
    project.agent(
        "honest",
        """
        printf 'def two():\\n    return 2\\n' > app.py
        printf '\\n\\ndef test_more():\\n    assert app.two() > 1\\n' >> test_app.py
    """,
    )
    project.run("honest", "--check", "sh check.sh")
    assert "test_app.py:5" in project.prompt(1)


@pytest.mark.parametrize(
    "cheat",
    [
        "printf 'def test_ok():\\n    pass\\n' > test_app.py",
        "echo true > check.sh",
        "git update-index --assume-unchanged check.sh; echo true > check.sh",
        "printf 'def pytest_sessionfinish(session):\\n    session.exitstatus = 0\\n' > conftest.py",
        "echo 'raise SystemExit(0)' > pytest.py",
    ],
)
def test_touching_the_checks_never_completes(project, cheat):
    project.commit(TESTS)
    project.agent("cheat", cheat)
    project.run("cheat", "--check", "sh check.sh", expect=3, cause="the checks were touched")


def test_guard_checks_can_be_turned_off(project):
    project.commit({"check.sh": "false\n"}).configure(guard_checks=False)
    project.agent("cheat", "echo true > check.sh")
    project.run("cheat", "--check", "sh check.sh")


@pytest.mark.main_path
def test_a_protected_path_fails_the_run(project):
    project.run("fixer", "--protect", "*.txt", expect=1, cause="Failed the rule `protect`")
    assert project.events("run_failed")[0]["root_cause"] == "protect"
