"""A result for each test of pytest and unittest."""

import pytest

PYTEST = {
    "helpers.py": "def same(a, b):\n    assert a == b, f'{a} is not {b}'",
    "tests/test_a.py": """\
        import pytest, helpers

        def test_passes(): ...
        def test_fails():
            print("so far")
            assert {"a": 1, "b": 2} == {"a": 1, "b": 3}
        def test_helped(): helpers.same(1, 2)
        @pytest.mark.skip
        def test_skipped(): ...
        @pytest.mark.xfail
        def test_known(): assert False
        class TestGroup:
            @pytest.mark.parametrize("n", ["1.5s", __file__], ids=str)
            def test_each(self, n): ...
        """,
    "conftest.py": "",
    "Makefile": "test:\n\t@PYTHONPATH=. pytest -q\n",
}
PYTEST_RESULTS = {
    "tests/test_a.py::test_passes": "passed",
    "tests/test_a.py::test_fails": "failed",
    "tests/test_a.py::test_helped": "failed",
    "tests/test_a.py::test_skipped": "skipped",
    "tests/test_a.py::test_known": "skipped",
    "tests/test_a.py::TestGroup::test_each[1.5s]": "passed",
    "tests/test_a.py::TestGroup::test_each[tests/test_a.py]": "passed",
}
UNITTEST = {
    "test_a.py": """\
        import unittest

        class A(unittest.TestCase):
            def test_passes(self): ...
            def test_fails(self):
                print("so far")
                self.assertEqual([1, 2], [1, 3])
            def test_parts(self):
                for n in range(3):
                    with self.subTest(n=n):
                        self.assertNotEqual(n, 1)
            @unittest.skip("no")
            def test_skipped(self): ...
            @unittest.expectedFailure
            def test_known(self): self.fail()

        class B(unittest.TestCase):
            @classmethod
            def setUpClass(cls): raise KeyError("early")
            def test_never(self): ...

        if __name__ == "__main__":
            unittest.main()
        """,
}
UNITTEST_RESULTS = {
    "test_a.A.test_passes": "passed",
    "test_a.A.test_fails": "failed",
    "test_a.A.test_parts": "failed",
    "test_a.A.test_parts (n=1)": "failed",
    "test_a.A.test_skipped": "skipped",
    "test_a.A.test_known": "skipped",
    "test_a.B.setUpClass": "failed",
}


@pytest.mark.parametrize(
    "command",
    [
        "pytest",
        "python -m pytest -q --tb=no --junitxml=r.xml",
        "pytest -q -p xdist -n 1",
        "cd tests && PYTHONPATH=.. pytest -q --rootdir=.",
        pytest.param("make test", marks=pytest.mark.slow),
    ],
)
def test_pytest(project, command):
    project.write(PYTEST)
    result = project.result(f"run: {command}", "report: r.xml")
    assert (result.detail, result.complete, result.cannot_start) == ("tests", True, None)
    assert result.tests == PYTEST_RESULTS
    assert {fact.test for fact in result.check.facts} == result.faults.keys()


def test_a_fact_has_the_test_the_values_and_the_output(project):
    project.write(PYTEST)
    faults = project.result("run: pytest -q").faults
    fails, helped = (faults[f"tests/test_a.py::test_{name}"] for name in ("fails", "helped"))
    assert "{'b': 2} != {'b': 3}" in fails.actual
    assert fails.output == "so far"
    assert (helped.where, helped.test) == ("helpers.py:2", "tests/test_a.py::test_helped")


def test_pytest_twice(project):
    project.write({"test_a.py": "import os\ndef test_a(): assert os.getenv('A')"})
    result = project.result("run: A=1 pytest -q && pytest -q")
    assert result.tests == {"test_a.py::test_a": "passed", "test_a.py::test_a #2": "failed"}


def test_pytest_subtests_and_teardown(project):
    source = """\
        import pytest
        @pytest.fixture
        def leaky():
            yield
            raise KeyError
        def test_leaks(leaky): ...
        def test_parts(subtests):
            for n in range(3):
                with subtests.test(n=n):
                    assert n != 1
        """
    project.write({"test_a.py": source})
    names = ["test_leaks", "test_parts", "test_parts (n=1)"]
    assert project.result("run: pytest").tests == {f"test_a.py::{n}": "failed" for n in names}


@pytest.mark.parametrize("broken", ["test_b.py", "conftest.py"])
def test_a_file_that_fails_to_load(project, broken):
    project.write({"test_a.py": "def test_a(): ...", broken: "1 / 0"})
    result = project.result("run: pytest -q")
    assert "ZeroDivisionError" in result.faults[broken].actual
    assert not result.complete


@pytest.mark.parametrize("command", ["python -m unittest -q", "python test_a.py -b"])
def test_unittest(project, command):
    project.write(UNITTEST)
    result = project.result(f"run: {command}")
    assert (result.tests, result.complete) == (UNITTEST_RESULTS, True)
    fault = result.faults["test_a.A.test_fails"]
    assert "- [1, 2]\n+ [1, 3]" in fault.actual
    assert fault.output == ("so far" if "-b" in command else "")


def test_a_module_that_unittest_cannot_load(project):
    project.write(UNITTEST | {"test_b.py": "1 / 0"})
    assert project.result("run: python -m unittest").faults["test_b"].where == "test_b.py:1"


@pytest.mark.parametrize("command", ["pytest -x", "python -m unittest -f"])
def test_stopping_at_the_first_failure_is_incomplete(project, command):
    project.write(UNITTEST)
    result = project.result(f"run: {command}")
    assert not result.complete
    assert len(result.unexplained) == len(result.check.facts) == 1


@pytest.mark.parametrize("command", ["pytest -q", "python -m unittest"])
def test_exit_zero_in_a_test_keeps_the_results_so_far(project, command):
    source = """\
        import os, unittest
        class A(unittest.TestCase):
            def test_1(self): ...
            def test_2(self): os._exit(0)
            def test_3(self): ...
        """
    project.write({"test_a.py": source})
    result = project.result(f"run: {command}")
    assert list(result.tests.values()) == ["passed", "failed"]
    assert not (result.complete or result.check.fired)
    project.write({"test_a.py": "import os; os._exit(0)"})
    assert not project.result(f"run: {command}").complete


@pytest.mark.parametrize("command", ["pytest test_outer.py", "python -m unittest test_outer"])
def test_tests_that_a_test_runs_are_not_counted(project, command):
    source = """\
        import subprocess, unittest, pytest
        class Outer(unittest.TestCase):
            def test_all(self):
                assert subprocess.call(["pytest", "test_a.py"]) == 1
                assert subprocess.call(["python", "test_a.py"]) == 1
                assert pytest.main(["test_a.py"]) == 1
                unittest.main("test_a", argv=["x"], exit=False)
        """
    project.write(UNITTEST | {"test_outer.py": source})
    assert list(project.result(f"run: {command}").tests.values()) == ["passed"]


def test_a_command_that_drops_our_variables_is_one_test(project):
    project.write(PYTEST)
    command = 'env -i "$(command -v python)" -Bm pytest -q'
    result = project.result(f"run: {command}")
    assert (result.detail, result.tests) == ("command", {command: "failed"})
    assert (result.check.exit_code, len(result.check.facts)) == (1, 2)


def test_listening_leaves_no_file_and_no_word(project):
    project.write(PYTEST)
    before = set(project.directory.rglob("*"))
    command = "pytest -p no:cacheprovider | grep -v ' in '"
    result = project.result(f"run: {command}")
    assert set(project.directory.rglob("*")) == before
    assert result.output == project.unheard(command).stdout
    assert (result.tests, result.check.fired) == (PYTEST_RESULTS, False)
