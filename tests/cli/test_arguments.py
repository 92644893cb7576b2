"""How a run is named, and how `--help` is laid out."""

import pytest
from typer.main import get_command

from turning_git.cli.main import build_app

pytestmark = pytest.mark.main_path

COMMANDS = get_command(build_app()).commands
BY_POSITION = [
    name
    for name, command in COMMANDS.items()
    if "[RUN]" in command.help or any(each.metavar == "[RUN]" for each in command.params)
]


def test_wherever_a_run_is_named_by_position_the_flag_names_it_too(project):
    assert {"status", "land", "web", "explain", "log", "diff"} <= set(BY_POSITION)
    for name in BY_POSITION:
        more = {"fork": ["--at", "0"]}.get(name, ["--item", "1"] * (name == "retry"))
        project.turning(name, "--run", "nightly", *more, expect=2, cause="no run named 'nightly'")
        project.turning(name, "a", "--run=b", expect=2, cause="two runs were named: 'a', and 'b'")


def test_the_flag_chooses_the_run(project):
    project.run("fixer")
    project.turning("start", 't("Newer", idle)', "--name", "newer")
    assert project.status("--run", "r")["run"] == project.status("r", "--run", "r")["run"] == "r"
    for words in (["--run", "r", "--name-only"], ["--name-only", "--run=r", "--", "app.txt"]):
        assert project.turning("diff", *words).out == "app.txt\n"
    compared = project.turning("compare", "r", "--run", "newer", "--json").json
    assert [each["run"] for each in compared["runs"]] == ["r", "newer"]
    project.turning("compare", "r", expect=2, cause="takes two runs, and got 1")


def test_the_flags_of_run_are_grouped(blank):
    loose = [each.name for each in COMMANDS["run"].params if not each.rich_help_panel]
    assert loose == ["expression", "name", "json"]
    text = blank.turning("run", "--help").out
    assert "--prove" in text.partition("How the work is checked")[2].partition("When to stop")[0]
