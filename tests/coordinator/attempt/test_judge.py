"""The gate of a turn, and its tries."""

import pytest

GATE = """\
## builds
- run: `! grep -Hn syntax-error app.txt`
- when: turn of coder
- supersedes: tests

Mend the syntax first.

## tests
- run: `grep -q fixed app.txt`
- no-regress: yes
"""


@pytest.mark.main_path
def test_a_failed_turn_is_retried_from_its_own_code_with_facts_and_coaching(project):
    project.write({".turning/gate.md": GATE})
    project.agent(
        "coder",
        """
        [ $TURNING_ATTEMPT = 1 ] && echo syntax-error > app.txt || sed -i.bak s/syntax-error/fixed/ app.txt
    """,
    )
    project.turning("run", 't("Fix it", coder, idle)', "--name", "r")
    assert project.verdicts() == [
        (1, "FAIL", "TODO"),
        (1, "PASS", "PASS"),
        (2, "UNCHECKED", "UNCHECKED"),
    ]
    assert (
        "Mend the syntax first.\n\nFAIL. root cause = builds\n  Fact: where=app.txt:1"
        in project.prompt(1, 2)
    )


def test_a_turn_that_keeps_breaking_a_no_regress_rule_is_set_aside(project):
    project.write({".turning/gate.md": GATE})
    project.agent("breaker", "echo broken again > app.txt; echo $TURNING_ATTEMPT > junk")
    done = project.turning(
        "run",
        't("Fix it", fixer, breaker, idle)',
        "--name",
        "r",
        expect=3,
        cause="ran out of tries",
    )
    assert project.verdicts()[1:4] == [(2, "FAIL", "TODO")] * 2 + [(2, "FAIL", "DONE")]
    assert (project.code(), project.recorded("app.txt")) == (["app.txt"], "fixed\n")
    assert "1 of 1 checks pass" in project.prompt(3)
    assert "turn 2 of root/02 breaker ran out of tries" in done.out
    project.assert_sound()


def test_a_rule_that_cannot_run_halts_without_using_a_try(project):
    project.write({"gate.md": "## lint\n- run: absent-linter\n- when: turn\n"})
    project.run(
        "fixer", "--gate", "gate.md", "--check", "true", expect=4, cause="needs absent-linter"
    )
    assert project.verdicts() == [(1, "ERROR", "TODO")]
    project.write({"bin/absent-linter": "#!/bin/sh\n"}, under=project.root)
    (project.root / "bin/absent-linter").chmod(0o755)
    project.turning("resume", env={"PATH": f"{project.root}/bin:{project.env['PATH']}"})


def test_changing_turn_md_changes_what_happens(project):
    project.write({".turning/gate.md": GATE})
    project.agent("coder", "echo syntax-error > app.txt")
    impatient = project.turning("explain").out.replace("- if tries are left: retry\n", "")
    project.write({".turning/templates/turn.md": impatient})
    project.turning(
        "run", 't("Fix it", coder)', "--name", "r", expect=1, cause="Failed the rule `tests`"
    )
    assert project.verdicts() == [(1, "FAIL", "DONE")]
