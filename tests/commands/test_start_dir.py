"""`--dir` is for a project that lives in one folder of its repository."""

import pytest

CHECK = ("--check", "test -e made-by-setup && sh check.sh", "--setup", "touch made-by-setup")


@pytest.fixture
def nested(project):
    check = "grep -q fixed lib.txt || { echo 'lib.txt:1: not fixed'; exit 1; }\n"
    project.commit({"web/lib.txt": "broken\n", "web/check.sh": check})
    project.agent("builder", "echo fixed > web/lib.txt")
    return project


@pytest.mark.parametrize(("start", "typed"), [("", "web"), ("web", "."), ("web", "web/")])
def test_checks_and_setup_run_there_and_the_agents_are_told(nested, start, typed):
    nested.run("builder", *CHECK, "--dir", typed, cwd=nested.path / start)
    assert "the folder `web`" in nested.prompt(1) and "where=web/lib.txt:1" in nested.prompt(1)


def test_the_checks_there_are_guarded(nested):
    nested.agent("builder", ": > web/check.sh")
    nested.run("builder", *CHECK, "--dir=web", expect=3, cause="touched: web/check.sh")


def test_a_deleted_folder_fails(nested):
    nested.agent("builder", "rm -r web")
    nested.run("builder", "--check=true", "--dir=web", expect=1, cause="  - web: expected")


def test_starting_in_a_subfolder_without_it_gives_a_warning(nested):
    assert "`--dir .` runs them in web" in nested.run("fixer", cwd=nested.path / "web").err


@pytest.mark.parametrize(
    ("typed", "cause"), [("..", "no folder"), ("wbe", "no folder"), ("new", "not in the base")]
)
def test_a_folder_that_will_not_do(nested, typed, cause):
    nested.write({"new/a.txt": ""})
    nested.run("builder", "--dir", typed, expect=2, cause=cause)
