"""Findings, reports, and the failures that no test's name accounts for."""

import json

import pytest

FAILING = {
    "test_a.py": "import unittest\nclass A(unittest.TestCase):\n def test_a(self): self.fail()\n",
    "lint.py": "import os\n",
}
TEST = "python -m unittest"
RUFF = "ruff check --no-cache --select F"


def reasons(result):
    return [name.removeprefix(result.check.command).strip() for name in result.unexplained]


def test_a_command_alone_is_one_test(project):
    assert project.result("run: true").tests == {"true": "passed"}
    result = project.result("run: echo no; false")
    assert (result.detail, result.output) == ("command", "no\n")
    assert result.faults["echo no; false"].actual == "exit 1: no"


def test_another_kind_of_rule_names_its_facts(project):
    result = project.result("exists: a.txt, b.txt")
    assert (result.detail, list(result.tests.values())) == ("findings", ["failed"] * 2)
    assert [fact.test for fact in result.check.facts] == list(result.faults)


def test_a_finding_that_moves_is_the_same_and_one_more_is_new(project):
    project.write({"a.py": "def f(): ...\ndef f(): ...\n" + "x\n" * 30})
    before = project.result(f"run: {RUFF}")
    assert (before.detail, len(before.tests), len(before.faults)) == ("findings", 31, 31)
    project.write({"a.py": "\n\ndef f(): ...\ndef f(): ...\n" + "x\n" * 31})
    after = project.result(f"run: {RUFF}")
    assert after.tests.keys() ^ before.tests.keys() == {"a.py: F821 Undefined name `x` #31"}
    project.write({"a.py": ""})
    clean = project.result(f"run: {RUFF}")
    assert (clean.detail, clean.tests) == ("findings", {})


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("a.py:3:1: E1 as in b.py:12:4 (7:1)", "a.py: E1 as in b.py"),
        (
            'a.py:3: error: "f" already defined on line 1  [no-redef]',
            'a.py: error: "f" already defined on line [no-redef]',
        ),
        (json.dumps({"where": "a.py:3", "expected": "1", "actual": "2"}), "a.py: 1: 2"),
    ],
)
def test_the_name_of_a_finding(project, line, name):
    project.write({"a.py": "", "out": line})
    assert project.result("run: cat out; false").faults[name].where == "a.py:3"


@pytest.mark.slow
def test_eslint(project):
    config = "export default [{ rules: { 'no-undef': 'error', 'no-var': 'warn' } }];"
    project.write({"eslint.config.mjs": config, "a.js": "var a = b;"})
    result = project.result("run: eslint .")
    assert result.tests == {"a.js: error 'b' is not defined no-undef": "failed"}


def test_a_linter_that_gives_up_is_incomplete(project):
    project.write({"a.py": "def f(:"})
    assert not project.result("run: mypy a.py").complete


def test_tests_and_findings_are_merged(project):
    project.write(FAILING)
    result = project.result(f"run: {TEST}; {RUFF}")
    assert list(result.tests) == ["test_a.A.test_a", "lint.py: F401 [*] `os` imported but unused"]
    assert (result.complete, len(result.check.facts)) == (True, 2)


@pytest.mark.parametrize(
    ("command", "expected", "complete"),
    [
        (f"cd . && python -V && {TEST} && echo done", [], True),
        (f"{TEST} && {RUFF}", [f"(`{RUFF}` was not reached)"], False),
        (f"{RUFF} && {TEST}", [f"(`{TEST}` was not reached)"], False),
        (f"{RUFF} test_a.py && {TEST}", [], True),
        (f"{TEST}; test -e absent", ["(`test -e absent` may have failed)"], True),
        (f"{TEST}; kill -9 $$", ["(was cut short)", "(`kill -9 $$` may have failed)"], False),
        (
            f"for n in 1 2; do {TEST} || exit; done",
            ["(`the rest of a loop` was not reached)"],
            False,
        ),
        ("sh check.sh", ["(`python -V` was not reached)"], False),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                ("make test", [], True),
                ("make", [f"(`{TEST}` was not reached)"], False),
                ("make -k lint test", [], True),
                ("npm test", ["(`python -V` was not reached)"], False),
            ]
        ),
    ],
)
def test_what_else_may_be_wrong(project, command, expected, complete):
    project.write(FAILING)
    project.write(
        {
            "check.sh": f"set -eu\n{TEST}\npython -V\n",
            "Makefile": f"T := {TEST}\nall: lint test\nlint:\n\t{RUFF}\n\ntest:\n\t@$(T)\n",
            "package.json": json.dumps({"scripts": {"test": TEST, "posttest": "python -V"}}),
        }
    )
    result = project.result(f"run: {command}")
    assert (reasons(result), result.complete) == (expected, complete)
    assert all(
        result.tests[name] == "failed" and result.faults[name] for name in result.unexplained
    )


def test_a_pytest_plugin_that_fails_the_run(project):
    # As pytest-cov does below its threshold.
    hook = "def pytest_sessionfinish(session): session.testsfailed += 1"
    project.write(FAILING | {"conftest.py": hook})
    assert reasons(project.result("run: pytest")) == ["(a pytest plugin failed the run)"]


def test_a_time_out_is_incomplete(project):
    assert not project.result("run: sleep 60", seconds=0.1).complete


def test_a_report_names_every_test(project):
    report = """\
        <testsuite name="all">
          <testcase classname="a.B" name="c"/>
          <testcase classname="a.B" name="c">
            <failure message="no">expected 1 but was 2</failure><system-out>so far</system-out>
          </testcase>
          <testcase name="d"><skipped/></testcase>
        </testsuite>"""
    project.write({"made": report})
    result = project.result("run: cp made r.xml", "report: r.xml")
    assert result.tests == {"a.B.c": "passed", "a.B.c #2": "failed", "all.d": "skipped"}
    [fact] = result.check.facts
    assert (fact.actual, fact.output) == ("no\nexpected 1 but was 2", "so far")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"test_a.py": "import absent"}, "No module named 'absent'"),
        ({"test_absent.py": "import absent"}, None),
        (
            {"test_absent.py": "import absent", "requirements.txt": "absent>=1"},
            "No module named 'absent'",
        ),
        ({"test_a.py": "import own.unwritten", "own/__init__.py": ""}, None),
        ({"test_a.py": "import absent", "test_b.py": "1 / 0"}, None),
        (FAILING, None),
    ],
)
def test_cannot_start(project, files, cause):
    project.write(files)
    assert project.result(f"run: {TEST}").cannot_start == cause


def test_cannot_start_without_the_runner(project):
    assert project.result("run: python -S -m pytest").cannot_start == "No module named 'pytest'"
