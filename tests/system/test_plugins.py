"""Plugins, found as an installed package would be: by a dist-info folder on the path."""

import os
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/plugin"
PATCH = "--- a/app.txt\n+++ b/app.txt\n@@ -1 +1,2 @@\n-broken\n+fixed\n+twice\n"
HARNESS = """\
import sys
from turning_git import *
def complete(agent): return agent
def check(agent, directory, env): pass
def generate(request): {}
"""
KIND = """\
import sys
from turning_git import *
SETTINGS = {{"odd": "line"}}
SUBJECT = "files"
def prepare(args, read): return args
def check(rule, scene): return Check(rule.name)
{}
"""


def register(project, package, entry_points):
    sections = (
        f"[{group}]\n" + "".join(f"{name} = {value}\n" for name, value in entries.items())
        for group, entries in entry_points.items()
    )
    files = {"METADATA": f"Name: {package}\nVersion: 1\n", "entry_points.txt": "".join(sections)}
    site = project.root / "site"
    project.write(files, under=site / f"{package.replace('-', '_')}-1.dist-info")
    project.env["PYTHONPATH"] = os.pathsep.join([str(site), str(EXAMPLE)])


def install(project, source, *, harnesses=(), rules=(), package="odd"):
    project.write({f"{package}.py": source}, under=project.root / "site")
    groups = {"turning_git.harnesses": harnesses, "turning_git.rules": rules}
    register(project, package, {g: dict.fromkeys(names, package) for g, names in groups.items()})


def run_with_gate(project, members, gate, **expected):
    project.write({"gate.md": gate}, under=project.root)
    return project.run(members, "--gate", project.root / "gate.md", **expected)


@pytest.fixture
def example(project):
    about = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    register(project, about["name"], about["entry-points"])
    return project.commit({"patches/fix.patch": PATCH})


@pytest.mark.main_path
def test_the_example_harness_makes_a_change_and_the_example_rule_judges_it(example):
    gate = "## roomy\n- max-lines: 2\n\n## tight\n- max-lines: 1\n"
    done = run_with_gate(example, "patch/fix", gate, expect=1, cause="Failed the rule `tight`")
    assert 'app.txt: expected "at most 1 lines", got "2 lines"' in done.text
    assert example.status()["checks"] == {"roomy": True, "tight": False}
    assert example.events("attempt_recorded")[0]["result"] == "Applied patches/fix.patch."


@pytest.mark.parametrize(
    ("members", "setting", "says"),
    [
        ("patch/none", "max-lines: 1", "there is no patches/none.patch"),
        ("pacth/fix", "max-lines: 1", "did you mean 'patch'?"),
        ("patch/fix", "max-lines: few", "line 2: `max-lines` must be a number"),
        ("patch/fix", "max-line: 1", "did you mean 'max-lines'?"),
    ],
)
def test_a_mistake_in_using_the_example(example, members, setting, says):
    run_with_gate(example, members, f"## short\n- {setting}\n", expect=2, cause=says)


@pytest.mark.parametrize("name", ["patch.py", "max_lines.py"])
def test_the_docs_show_the_example_as_it_is(name):
    source = (EXAMPLE / "turning_example" / name).read_text()
    assert source in (ROOT / "docs/extending.md").read_text()


def test_a_plugin_cannot_take_a_built_in_name(project):
    install(project, "raise Exception", harnesses=["command", "builder"], rules=["run", "level"])
    project.configure(default="fixer")
    run_with_gate(project, "builder", "## ok\n- run: grep -q fixed app.txt\n- level: fail\n")
    assert project.status()["status"] == "completed"


def test_two_plugins_cannot_share_a_name(project):
    for package in ("one", "two"):
        install(project, "", harnesses=["odd"], package=package)
    project.run("odd", expect=2, cause="one and two each provide 'odd'")


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("import absent", "cannot be loaded: ModuleNotFoundError"),
        ("def check(): pass", "lacks complete, generate"),
    ],
)
def test_a_harness_that_cannot_be_loaded(project, source, says):
    install(project, source, harnesses=["odd"])
    refused = project.run("odd", expect=2, cause=f"the plugin 'odd' (odd) {says}")
    assert "the package odd" in refused.err


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("sys.exit(0)", "failed in generate: SystemExit"),
        ("return Reply('x', failure=Failure('PASS', ''))", "gave an unusable reply"),
    ],
)
def test_a_harness_that_misbehaves_has_crashed(project, body, says):
    install(project, HARNESS.format(body), harnesses=["odd"])
    project.configure(limits={"breaker": 1})
    project.run("odd", expect=4, cause=says)
    assert [event["verdict"] for event in project.events("attempt_recorded")] == ["ERROR"]


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ("SETTINGS['run'] = 'line'", "claims `run`, which is a built-in setting"),
        ("SUBJECT = 'all'", "gave an unusable SETTINGS or SUBJECT"),
        ("def prepare(args, read): return {'run': ('true',)}", "prepared `run`"),
    ],
)
def test_a_kind_that_oversteps_is_refused(project, change, says):
    install(project, KIND.format(change), rules=["odd"])
    run_with_gate(project, "fixer", "## mine\n- odd: 1\n", expect=2, cause=says)


@pytest.mark.parametrize("body", ["sys.exit(0)", "return None"])
def test_a_broken_check_halts_the_run_until_it_is_repaired(project, body):
    install(project, KIND.format(f"def check(rule, scene): {body}"), rules=["odd"])
    gate = "## mine\n- odd: 1\n- when: turn\n\n## ok\n- run: grep -q fixed app.txt\n"
    run_with_gate(project, "fixer", gate, expect=4, cause="the plugin 'odd'")
    install(project, KIND.format(""), rules=["odd"])
    assert project.turning("resume", "--json").json["status"] == "completed"


def test_a_check_speaks_only_for_its_own_rule_and_leaves_nothing_behind(project):
    posing = "def check(rule, scene): (scene.directory / 'left').touch(); return Check('there', (), 'make', 0)"
    install(project, KIND.format(posing), rules=["odd"])
    run_with_gate(
        project,
        "2, fixer",
        "## there\n- exists: absent\n\n## mine\n- odd: 1\n",
        expect=1,
        cause="Failed the rule `there`",
    )
    assert project.status()["checks"] == {"there": False, "mine": True}
    assert "left" not in project.code()
