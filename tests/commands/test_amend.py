"""`resume --check` and `--gate` change the gate of a run that has not landed."""

import pytest

from tests.support import calculator as c

RIGHT = "grep -q fixed app.txt"


@pytest.fixture
def failed(project):
    project.run(
        "fixer", "--check", "grep -q fixd app.txt", "--protect=LICENSE", expect=1, cause="fixd"
    )
    return project


def rules(project):
    return {rule["name"]: rule["args"] for rule in project.turning("rules", "--json").json}


@pytest.mark.main_path
def test_a_wrong_check_is_replaced_without_another_turn(failed):
    failed.turning("resume", "--check", RIGHT)
    assert rules(failed) == {"protect": {"unchanged": ["LICENSE"]}, "check": {"run": [RIGHT]}}
    assert len(failed.events("attempt_recorded")) == len(failed.events("gate_amended")) == 1
    assert c.results(failed) == {"fixed": [RIGHT]}
    assert (
        f"- Removed check: `run: grep -q fixd app.txt`\n- Added check: `run: {RIGHT}`"
        in c.final(failed)
    )
    assert (
        failed.git("log", "--format=%an", "--grep=Event: gate_amended", "turning/r/log") == "user"
    )
    failed.turning("resume", "--check", RIGHT)
    assert len(failed.events("gate_amended")) == 1
    failed.assert_sound()


def test_a_gate_file_replaces_the_files_rules_and_keeps_the_flags(project):
    project.write({"a.md": "## one\n- run: false\n", "b.md": "## two\n- exists: app.txt\n"})
    project.run("fixer", "--gate=a.md", "--check", RIGHT, expect=1, cause="Failed the rule `one`")
    project.turning("resume", "--gate=b.md")
    assert list(rules(project)) == ["two", "check"]


def test_a_stricter_check_reopens_a_completed_run_and_uses_its_spare_rounds(project):
    project.agent("builder", "echo fixed > app.txt; once first || touch more.txt")
    project.run("3, builder", "--until-pass")
    project.turning("resume", "--check", RIGHT, "--check", "test -e more.txt")
    assert "test -e more.txt" in project.prompt(2)
    project.turning("fork", "--at=2", "--name=fork")
    project.turning("resume", "fork")
    project.assert_sound("fork")


def test_refusals_leave_the_gate_alone(failed):
    failed.turning("resume", "--check=no-such-program", expect=2, cause="the gate stays as it was")
    agent = {"TURNING_RUN": "r"}
    failed.turning("resume", "--check=true", env=agent, expect=2, cause="speaks for the user")
    failed.turning("land", "--force")
    failed.turning("resume", "--check=true", expect=1, cause="has landed")
    assert failed.events("gate_amended") == []


def test_an_amendment_from_another_clone_must_be_trusted_anew(failed):
    other = failed.at(failed.root / "other")
    failed.git("clone", "-q", ".", other.path)
    other.turning("resume", "r", "--trust", expect=1, cause="r: failed")
    failed.turning("resume", "--check", RIGHT)
    other.turning("remove", "r")
    other.git("fetch", "-q", "origin", "+turning/r/log:turning/r/log")
    other.turning("resume", "r", expect=2, cause=f"check: {RIGHT}")


def test_a_new_gate_file_does_not_let_a_run_off_its_proof(project):
    project.write({"a.md": "## one\n- run: true\n", "b.md": "## two\n- run: true\n"})
    project.run("fixer", "--gate", "a.md", "--prove", expect=1, cause="no test proves the change")
    project.turning("resume", "--gate=b.md", expect=1, cause="no test proves the change")


def test_a_gate_files_rule_stays_whatever_its_name(project):
    project.write({"a.md": "## check\n- run: false\n"})
    project.run("fixer", "--gate", "a.md", expect=1, cause="Failed the rule `check`")
    project.turning("resume", "--check", RIGHT, expect=1, cause="Failed the rule `check`")
