"""The facts that come of real programs, in each of their layouts."""

import pytest

SUITE = {
    "calc.py": """\
        import json

        def parse(text):
            return json.loads(text)
        """,
    "test_calc.py": """\
        import warnings
        import calc

        def test_sum():
            print("calc.py:1: error: only printed")
            warnings.warn("old")
            assert 1 + 1 == 3

        def test_parse():
            calc.parse("")
        """,
}
TYPESCRIPT = {
    "web/tsconfig.json": '{"compilerOptions": {"noEmit": true, "lib": ["es5"], "types": []}}',
    "web/a.ts": 'export const a: number = "x";',
    "web/b.ts": "export const b = 1;",
}


@pytest.mark.parametrize(
    "options", ["", "-q", "--color=yes --tb=short", "--tb=native", "--junitxml=r.xml --tb=long"]
)
def test_pytest_failures(project, options):
    project.write(SUITE)
    raised, asserted = project.facts(f"run: pytest {options}", "report: r.xml")
    assert raised[:2] == ("calc.py:4", "test_calc.py::test_parse to pass")
    assert "JSONDecodeError: Expecting value" in raised[2]
    assert asserted[:2] == ("test_calc.py:7", "test_calc.py::test_sum to pass")
    assert asserted[2].endswith("assert (1 + 1) == 3")


def test_pytest_without_tracebacks(project):
    project.write(SUITE)
    assert project.places("run: pytest --tb=no") == ["test_calc.py"] * 2
    assert project.places("run: pytest --tb=line") == ["test_calc.py"] * 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "where", "error"),
    [
        ({"calc.py": "\ndef f(:"}, "calc.py:2", "SyntaxError"),
        ({"calc.py": "import absent"}, "calc.py:1", "No module named 'absent'"),
        ({"conftest.py": "import absent"}, "conftest.py:1", "No module named 'absent'"),
        ({"test_calc.py": "def test_a(absent): ..."}, "test_calc.py:1", "'absent' not found"),
    ],
)
def test_pytest_errors_before_any_test(project, files, where, error):
    project.write(SUITE | files)
    [fact] = project.facts("run: pytest -q")
    assert fact[0] == where
    assert error in fact[2]


@pytest.mark.slow
def test_facts_are_the_same_on_another_run_in_another_place(project):
    source = """\
        from pathlib import Path
        from unittest.mock import Mock

        class Thing: ...

        def test_object(): assert Thing() == object()
        def test_cut_short(): assert [Thing(), Thing()] == [object()]
        def test_mock(): assert Mock().a == 1
        def test_temporary(tmp_path): assert (tmp_path / "x").exists()
        def test_here(): assert Path("x").resolve().exists()
        def test_open(): open(Path("x").resolve())
        def test_set(): assert set("abcdef") == set()
        """
    project.write({"test_a.py": source})
    first = project.facts("run: pytest -q")
    project.directory = project.directory.rename(project.directory.with_name("elsewhere"))
    assert len(first) == 7
    assert project.facts("run: pytest -q") == first


def test_unittest(project):
    source = "import unittest\nclass T(unittest.TestCase):\n def test_a(s): s.assertEqual(1, 2)"
    project.write({"test_a.py": source})
    facts = project.facts("run: python -m unittest")
    assert facts == [("test_a.py:3", "test_a.T.test_a to pass", "AssertionError: 1 != 2")]


def test_compileall(project):
    project.write({"src/a.py": "\ndef f(:"})
    [(where, _, actual)] = project.facts("run: python -m compileall -q src")
    assert (where, actual) == ("src/a.py:2", "SyntaxError: invalid syntax")


@pytest.mark.slow
def test_mypy_judges_one_file_unless_it_gave_up(project):
    project.write({"a.py": "x: int = ''\nreveal_type(x)", "b.py": ""})
    [(where, _, actual)] = project.facts("run: mypy .")
    assert where == "a.py:1"
    assert actual.endswith("[assignment]")
    settings = ("run: mypy .", "scope: item")
    assert not project.check(*settings, item={"path": "b.py"}).fired
    project.write({"a.py": "def f(:"})
    assert project.check(*settings, item={"path": "b.py"}).fired


@pytest.mark.parametrize("layout", ["full", "concise"])
def test_ruff(project, layout):
    project.write({"src/a b.py": "\nimport os\n"})
    [(where, _, actual)] = project.facts(f"run: ruff check --select F --output-format {layout}")
    assert where == "src/a b.py:2"
    assert "`os` imported but unused" in actual


@pytest.mark.slow
@pytest.mark.parametrize("pretty", ["true", "false"])
def test_tsc(project, pretty):
    project.write(TYPESCRIPT)
    [(where, _, actual)] = project.facts(f"run: cd web && tsc --pretty {pretty}")
    assert where == "web/a.ts:1"
    assert actual == "error TS2322: Type 'string' is not assignable to type 'number'."


@pytest.mark.slow
def test_tsc_judges_one_file_unless_another_does_not_parse(project):
    project.write(TYPESCRIPT)
    settings = ("run: tsc -p web", "scope: item")
    assert not project.check(*settings, item={"path": "web/b.ts"}).fired
    project.write({"web/b.ts": "const = ;"})
    assert project.check(*settings, item={"path": "web/a.ts"}).fired


@pytest.mark.slow
@pytest.mark.parametrize("reporter", ["tap", "spec", "junit > r.xml"])
def test_node(project, reporter):
    source = "require('node:test')('adds', () => {\n  require('assert').equal(1, 2);\n});"
    project.write({"a.test.js": source})
    facts = project.facts(f"run: node --test --test-reporter={reporter}", "report: r.xml")
    assert {where for where, _, _ in facts} == {"a.test.js:2"}
    assert "1 == 2" in facts[0][2]


def test_a_pytest_failure_without_a_traceback_keeps_its_reason(project):
    project.write({"test_a.py": "import pytest\ndef test_a(): pytest.fail('why', pytrace=False)"})
    assert project.facts("run: pytest -q") == [
        ("test_a.py", "test_a.py::test_a to pass", "Failed: why")
    ]
