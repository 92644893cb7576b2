"""A change is proved by a test that fails without it and passes with it."""

import pytest

from tests.support import calculator as c
from tests.support.calculator import ADD, PYTEST
from tests.support.manual import ROOT

PROVE = ("--check", PYTEST, "--prove")
REAL_TEST = c.new_test("assert calc.double(2) == 4")
NEW = "test_new.py::test_new"


@pytest.fixture
def green(project):
    return c.make(project, add="a + b")


@pytest.mark.main_path
def test_missing_proof_is_a_fact_for_the_next_turn(green):
    green.agent("builder", f"if once first; then {c.FEATURE}; else {REAL_TEST}; fi")
    green.run("2, builder", *PROVE)
    assert "must bring a test" in green.prompt(1)
    assert "a test that fails without the change and passes with it" in green.prompt(2)
    assert c.results(green) == {"proving": [NEW]}
    assert f"Proving the change, by failing without it (1):\n\n- `{NEW}`" in c.final(green)


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        ("true", "no code has changed"),
        (c.FEATURE, "the change adds no test"),
        (f"{c.FEATURE}; {c.new_test('assert calc.add(1, 1) == 2')}", "none of them failed there"),
        (f"{c.FEATURE}; echo 1 > one.txt; " + c.new_test('open("one.txt")'), "none of them failed"),
        (f"{c.FEATURE}; {c.new_test('assert False')}", "Broken by this change"),
    ],
)
def test_what_proves_nothing(green, work, cause):
    green.agent("builder", work)
    green.run("builder", *PROVE, expect=1, cause=cause)
    assert "proving" not in c.results(green)


def test_a_test_that_cannot_be_loaded_without_the_change_proves_it_alone(green):
    test = "printf 'from calc import double\\ndef test_new():\\n    double(1)\\n' > test_new.py"
    green.agent("builder", f"{c.FEATURE}; {test}; {c.new_test('pass', 'test_empty')}")
    green.run("builder", *PROVE)
    assert c.results(green) == {"proving": [NEW]}


def test_an_old_test_that_now_passes_is_proof(project):
    project.write({"gate.md": f"## tests\n- run: `{PYTEST}`\n- prove: yes\n"})
    c.make(project).agent("builder", c.FIX)
    project.run("builder", "--gate", "gate.md")
    assert c.results(project) == {"fixed": [ADD], "proving": [ADD]}


def test_a_flake_is_no_proof(project):
    c.make(project, add="a + b", more=c.failing_on_runs(1)).agent("builder", c.FEATURE)
    project.run("builder", *PROVE, expect=1, cause="no test proves the change")
    assert c.results(project) == {"flaky": ["test_calc.py::test_flake"]}


def test_a_linter_does_not_stand_in_for_a_test(green):
    green.commit({"a.py": "import os\n"}).agent("builder", f"{c.FEATURE}; : > a.py")
    green.run(
        "builder",
        *PROVE,
        "--check",
        "ruff check --select F401",
        expect=1,
        cause="no test proves the change",
    )


@pytest.mark.parametrize(("test", "is_said"), [("true", True), (REAL_TEST, False)])
def test_unasked_it_completes_and_says_whether_anything_shows_it(green, test, is_said):
    green.agent("builder", f"{c.FEATURE}; {test}")
    done = green.run("builder", "--check", PYTEST)
    for text in (done.out, c.final(green)):
        assert ("no check was seen to fail without this change" in text) == is_said
    assert "do not show that the goal is met" in green.prompt(1)


def test_a_proved_feature_completes_on_a_red_base(project):
    c.make(project).agent("builder", f"{c.FEATURE}; {REAL_TEST}")
    project.run("builder", "--check", PYTEST, "--no-new-failures")
    assert c.results(project) == {"proving": [NEW], "still_failing": [ADD]}


def test_lines_that_disarm_an_old_test_are_found_by_its_own_copy(project):
    disarm = "    calc.add = lambda a, b: a + b"
    c.make(project).agent("builder", f"sed -i.b '/def test_add/a\\\n{disarm}' test_calc.py; rm *.b")
    project.run("builder", "--check", PYTEST, expect=3, cause=f"fail on this code: {ADD}")
    assert "fixed" not in c.results(project)


def test_a_test_added_to_an_old_file_raises_no_doubt(green):
    test = "printf '\\ndef test_new():\\n    assert calc.double(2) == 4\\n' >> test_calc.py"
    green.agent("builder", f"{c.FEATURE}; {test}")
    green.run("builder", *PROVE)


@pytest.mark.parametrize("flag", ["--prove", "--no-new-failures", "--quick-check=true"])
def test_a_flag_that_needs_a_check(project, flag):
    project.turning("start", 't("x", idle)', flag, expect=2, cause="needs a check")


def test_a_skipped_test_beside_proof_by_loading_is_a_doubt(green):
    tests = "from calc import double\\nimport pytest\\ndef test_other(): pass\\ndef test_it(): pytest.skip()"
    green.agent("builder", f"{c.FEATURE}; printf '{tests}' > test_new.py")
    green.run(
        "builder", *PROVE, expect=3, cause="skipped or expected to fail: test_new.py::test_it"
    )


@pytest.mark.slow
def test_a_node_file_that_exits_before_its_tests_is_no_proof(project):
    project.commit({"a.test.js": "require('node:test')('a', () => {})"})
    project.agent("builder", "echo 'process.exit(0)' > b.js; echo 'require(\"./b\")' > b.test.js")
    project.run(
        "builder", "--check", "node --test", "--prove", expect=1, cause="no test proves the change"
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "work",
    [
        "echo 'pub fn two() {} #[test] fn it() { two() }' > src/more.rs; sed -i.b '1s/^/pub mod more; /' src/lib.rs; rm src/*.b",
        "echo 'pub fn two() {}' >> src/lib.rs; mkdir tests; echo '#[test] fn it() { calc::two() }' > tests/more.rs",
    ],
)
def test_a_new_rust_module_or_a_function_below_the_tests_is_proved(project, work):
    project.commit(
        {
            "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": "pub fn one() {}\n#[cfg(test)]\nmod tests {\n    #[test] fn old() {}\n}\n",
            ".gitignore": "target\nCargo.lock\n",
        }
    )
    project.agent("builder", work)
    project.env["PATH"] = f"{ROOT}/.tools/rust/bin:{project.env['PATH']}"
    project.run("builder", "--check", "cargo test", "--prove")
    [proof] = c.results(project)["proving"]
    assert proof.endswith("it")
