"""Every error has a cause and a hint."""

import re

import pytest

pytestmark = pytest.mark.main_path


@pytest.mark.parametrize(
    ("arguments", "cause", "hint"),
    [
        (["run", 't("x", fixer,)'], "line 1, column 13", "remove it"),
        (["run", "t('x', fixer)"], "line 1, column 3", "double quotes"),
        (["run", 't("x", cluade)'], "'cluade'", "did you mean 'claude'?"),
        (["run", 't("x", 1001, fixer)'], "1,001 turns", "--max-turns"),
        (["run", 't("x", fixer)', "--base", "nowhere"], "no commit", "git branch"),
        (["run", 't("x", fixer)', "--name", "a/b"], "cannot name a run", "letters"),
        (["run", 't("x", fixer)', "--goal", " "], "blank", "--goal"),
        (["run", 't("x", fixer)', "--max-usd", "nan"], "--max-usd", "above 0"),
        (["run", 't("x", fixer)', "--check", "no-such-program"], "no-such-program", "setup"),
        (["run", 't("x", fixer)', "--setup", "echo oops; exit 3"], "oops", "fresh clone"),
        (["run", 't("x", ghost)'], "no-such-agent", "command"),
        (["run", "@missing.t"], "missing.t", "path"),
        (["run", "defualt"], "nor a preset", "did you mean 'default'?"),
        (["status"], "no runs", "turning run"),
        (["resume", "nightly"], "no run named 'nightly'", "turning runs"),
    ],
)
def test_bad_input_gets_a_cause_and_a_hint_and_leaves_nothing(project, arguments, cause, hint):
    project.agent("ghost", command=["no-such-agent"])
    refs = project.git("for-each-ref")
    error, _, advice = project.turning(*arguments, expect=2, cause=cause).err.partition("\nhint: ")
    assert cause in error.partition("error: ")[2]
    assert hint in advice
    assert project.git("for-each-ref") == refs
    assert project.git("worktree", "list").count("\n") == 0
    assert not (project.path / ".turning").exists()
    assert not (project.path / ".git/turning").exists()
    assert not list(project.home.glob(".local/share/turning/*"))


def test_a_bad_setting_is_named_with_its_line(project):
    project.write({".turning/config.yaml": "setup: make\nlimits:\n  trys: 2\n"})
    done = project.run("fixer", expect=2, cause="unknown key 'trys'")
    assert "config.yaml, line 3: unknown key 'trys'\nhint: did you mean 'tries'?" in done.err


def test_outside_a_repository(blank):
    blank.turning("run", "do something", expect=2, cause="git init")
    assert blank.turning("plan", 't("x", 3, a, b)').out.startswith("2 agents, 6 turns")


def test_a_write_that_fails_names_its_file(project):
    done = project.sh("ulimit -f 1; turning run 't(\"x\", fixer)'")
    assert done.code == 4
    assert re.search(r"turning could not write /\S+/\.git/\S+: File too large\n", done.err)
    assert "`ulimit -f`" in done.err
