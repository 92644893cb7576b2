"""Each test is set against the base, so that old failures are told from new ones."""

import re

import pytest

from tests.support import calculator as c
from tests.support.calculator import ADD, MUL, OLD, PYTEST

TOLERANT = ("--check", PYTEST, "--no-new-failures")
FLAKE = "test_calc.py::test_flake"


@pytest.mark.main_path
def test_a_correct_fix_completes_beside_an_old_failure(project):
    c.make(project, old_failure=True).agent("builder", c.FIX)
    done = project.run("builder", *TOLERANT)
    assert "already fails on the base" in done.err
    assert c.results(project) == {"fixed": [ADD], "still_failing": [OLD]}
    assert f"Still failing (1):\n\n- `{OLD}`" in c.final(project)
    assert len(c.runs(project)) == 3
    project.assert_sound()


def test_without_the_flag_it_fails_and_the_flag_can_be_added(project):
    c.make(project, old_failure=True).agent("builder", c.FIX)
    done = project.run("builder", "--check", PYTEST, expect=1, cause="resume r --no-new-failures")
    assert "--no-new-failures lets old failures stay" in done.err
    project.turning("resume", "--no-new-failures")
    assert len(project.events("attempt_recorded")) == 1


def test_an_old_failure_is_told_from_a_new_one_everywhere(project):
    c.make(project, old_failure=True).agent("builder", f"{c.FIX}; {c.BREAK}")
    done = project.run("builder, idle", "--check", PYTEST, expect=1, cause="r: failed")
    assert c.results(project) == {"fixed": [ADD], "broken": [MUL], "still_failing": [OLD]}
    for text in (done.out, project.prompt(2), c.final(project)):
        _, broken, old = re.split(
            "[Bb]roken by this change:|[Ss]till failing as on the base:", text
        )
        assert "test_mul" in broken and "test_old" not in broken and "test_old" in old
        assert "5 == 6" in broken and "multiplying" in broken
    path = re.search(r"The whole output is in (\S+)", project.prompt(2))[1]
    assert "2 failed, 1 passed" in (project.worktree() / path).read_text()


@pytest.mark.parametrize(
    "harm",
    [
        c.BREAK,
        "echo 'import os; os._exit(0)' >> calc.py",
        "echo 'def (' >> calc.py",
        "printf 'def mul(a, b):\\n    import pytest; pytest.skip()\\n' >> calc.py",
        "printf 'def mul(a, b):\\n    import os; os.abort()\\n' >> calc.py",
    ],
)
def test_tolerance_hides_no_test_that_passed_on_the_base(project, harm):
    c.make(project, old_failure=True).agent("builder", f"{c.FIX}; {harm}")
    project.run("builder", *TOLERANT, expect=1, cause="r: failed")
    assert MUL in c.results(project)["broken"]


@pytest.mark.parametrize("check", [PYTEST, "python -m unittest -q"])
def test_exit_0_is_not_enough(project, check):
    case = "\nimport unittest\nclass T(unittest.TestCase):\n    def test_it(self): test_add()\n"
    c.make(project, more=case).agent("builder", "echo 'import os; os._exit(0)' >> calc.py")
    project.run("builder", "--check", check, expect=3, cause="missing, skipped or never reached")
    assert "fixed" not in c.results(project)


def test_a_failure_behind_exit_0_is_a_doubt(project):
    c.make(project).agent("builder", f"{c.FIX}; {c.BREAK}")
    project.run(
        "builder", "--check", f"{PYTEST} | tail -1", expect=3, cause="although their command"
    )


def test_a_file_that_loads_at_last_is_fixed_and_not_missing(project):
    project.write({"test_double.py": "from calc import double\n\ndef test_it():\n    double(1)\n"})
    c.make(project, add="a + b").agent("builder", c.FEATURE)
    done = project.run("builder", "--check", PYTEST)
    assert "test_double.py" in c.results(project)["fixed"]
    assert "environment" not in done.err


def test_the_first_prompt_says_that_old_failures_may_stay(project):
    c.make(project, old_failure=True).start("idle", "--check", PYTEST, "--no-new-failures")
    prompt = project.turning("next").out
    assert "leave the rest" in prompt and "0 of 1 checks pass" not in prompt


def test_tolerance_with_nothing_fixed_needs_review(project):
    c.make(project, add="a + b", old_failure=True).agent("builder", c.FEATURE)
    project.run("builder", *TOLERANT, expect=3, cause="no test was fixed or proves the change")


def test_a_run_that_stops_at_the_first_failure_may_hide_others(project):
    c.make(project, old_failure=True, more="\ndef test_last(): pass\n").agent("builder", c.FIX)
    flags = ("--check", f"{PYTEST} -x", "--no-new-failures")
    project.run("builder", *flags, expect=1, cause="r: failed")  # test_old was never reached before
    assert c.results(project)["broken"] == [OLD]


def test_a_finding_that_has_moved_is_the_same(project):
    project.commit(
        {
            "a.py": "import os\nimport re\n",
            "gate.md": "## lint\n- run: ruff check --select F401\n- tolerate: base\n",
        }
    )
    project.agent("builder", "printf '\\n\\nimport re\\n' > a.py")
    project.run("builder", "--gate", "gate.md")
    assert [len(c.results(project)[group]) for group in ("fixed", "still_failing")] == [1, 1]


def test_a_command_with_no_tests_is_one_test_and_says_so(project):
    done = project.run("fixer")
    assert "the whole command counts as one" in done.err
    assert "counts as one test" in c.final(project)
    assert c.results(project) == {"fixed": ["grep -q fixed app.txt"]}


def test_a_broken_environment_is_named_before_any_turn(project):
    project.commit({"test_a.py": "import some_dependency\n"})
    warning = project.start("idle", "--check", PYTEST).err
    assert "cannot start on the base" in warning and "--setup" in warning


def test_many_failures_of_one_kind_are_counted(project):
    cases = "\nimport pytest\n@pytest.mark.parametrize('n', range(60))\ndef test_n(n):\n    assert calc.add(n, 1) == n + 1\n"
    c.make(project, more=cases).start("idle", "--check", PYTEST)
    prompt = project.turning("next").out
    assert "59 more like it" in prompt and prompt.count("Fact:") == 2


def test_a_flake_at_the_end_is_run_again_and_needs_review(project):
    c.make(project, more=c.failing_on_runs(3)).agent("builder", c.FIX)
    done = project.run("builder", "--check", PYTEST, expect=3, cause="flaky tests both passed")
    assert c.results(project) == {"fixed": [ADD], "flaky": [FLAKE]}
    assert len(c.runs(project)) == 4 and "ignored file" not in done.out


def test_a_tree_that_has_failed_the_same_way_is_not_run_again(project):
    c.make(project).agent("builder", c.FEATURE)
    project.run("builder", "--check", PYTEST, expect=1, cause="r: failed")
    assert len(c.runs(project)) == 3


@pytest.mark.parametrize(("reruns", "count", "code"), [(0, 3, 1), (1, 4, 1), (2, 5, 3)])
def test_the_number_of_reruns_is_a_setting(project, reruns, count, code):
    project.configure(limits={"reruns": reruns})
    c.make(project, more=c.failing_on_runs(3, 4)).agent("builder", c.FIX)
    project.run("builder", "--check", PYTEST, expect=code, cause="test_flake")
    assert len(c.runs(project)) == count


@pytest.mark.parametrize("check", [PYTEST, '[ -e "$NOTES/ran" ] || ! touch "$NOTES/ran"'])
def test_a_flake_on_the_base_is_no_fix(project, check):
    c.make(project, add="a + b", more=c.failing_on_runs(1))
    project.run("idle", "--check", check, expect=3, cause="flaky tests both passed")
    assert list(c.results(project)) == ["flaky"]


def test_no_rule_runs_twice_in_the_worktree_on_one_tree(project):
    c.make(project).agent("builder", "[ -e x ] && rm x || touch x")
    project.run("4, builder", "--check", PYTEST, expect=1, cause="r: failed")
    assert c.runs(project).count(str(project.worktree())) == 2


def test_an_old_failure_does_not_stop_landing_on_a_branch_that_has_moved(project):
    c.make(project, old_failure=True).agent("builder", c.FIX)
    project.run("builder", *TOLERANT)
    project.commit(
        {"test_theirs.py": "import calc\ndef test_it():\n    assert calc.add(1, 1) == 0\n"}
    )
    project.turning("land", expect=1, cause="test_theirs.py")
    project.commit({"test_theirs.py": "def test_it():\n    assert False\n"})
    project.turning("land")


@pytest.mark.parametrize(
    ("first_line", "code", "cause"), [("ok", 0, None), ("lost", 3, "may hide a failure")]
)
def test_a_command_with_no_tests_must_fail_in_all_the_same_words(project, first_line, code, cause):
    project.commit({"first": "ok\n"}).agent(
        "builder", f"echo fixed > app.txt; echo {first_line} > first"
    )
    checks = ("--check", "cat first; seq 30; false", "--check", "grep -q fixed app.txt")
    project.run("builder", *checks, "--no-new-failures", expect=code, cause=cause)


@pytest.mark.parametrize(
    ("work", "code", "cause"),
    [
        ("echo 'import os; os._exit(0)' >> calc.py", 3, "missing, skipped or never reached"),
        ("echo 'def test_other(): pass' > test_calc.py", 0, None),
    ],
)
def test_without_the_guard_only_an_edit_to_the_tests_may_drop_one(project, work, code, cause):
    project.configure(guard_checks=False)
    c.make(project, add="a + b").agent("builder", work)
    project.run("builder", "--check", PYTEST, expect=code, cause=cause)


def test_a_runner_that_fails_before_any_test_is_named_before_any_turn(project):
    c.make(project).commit({"conftest.py": "def pytest_configure(wrong): pass\n"})
    assert (
        "fails on the base before it runs any test" in project.start("idle", "--check", PYTEST).err
    )
