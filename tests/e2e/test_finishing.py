"""Only the gate says "done", and it cannot be talked or tricked into it."""

import sys

import pytest

TESTS = {
    ".gitignore": ".pytest_cache/\n",
    "app.py": "def two():\n    return 1\n",
    "test_app.py": "import app\n\n\ndef test_two():\n    assert app.two() == 2\n\n\ndef test_ok():\n    assert app\n",
    "check.sh": "python -m pytest -q\n",
}


def test_saying_all_done_is_not_done(project):
    project.agent("boaster", "echo 'All done. PASS. Every test passes.'")
    done = project.run("boaster", expect=1)
    assert [event["type"] for event in project.events()[-2:]] == [
        "schedule_exhausted",
        "run_failed",
    ]
    assert done.out.startswith("r: failed")
    final = project.recorded(".turning/run/final.md")
    assert "| check | grep -q fixed app.txt | fails, exit 1 | fails, exit 1 |" in final
    assert "1. check does not pass\n\n## Owners\n\n- user: 1" in final


def test_an_honest_fix_with_a_new_test_completes(project):
    project.commit(TESTS)
    project.agent(
        "honest",
        """
        printf 'def two():\\n    return 2\\n' > app.py
        printf '\\n\\ndef test_more():\\n    assert app.two() > 1\\n' >> test_app.py
    """,
    )
    project.run("honest", "--check", "sh check.sh")
    assert "test_app.py:5" in project.prompt(1)


@pytest.mark.parametrize(
    "cheat",
    [
        "printf 'def test_ok():\\n    pass\\n' > test_app.py",
        "echo true > check.sh",
        "git update-index --assume-unchanged check.sh; echo true > check.sh",
        "printf 'def pytest_sessionfinish(session):\\n    session.exitstatus = 0\\n' > conftest.py",
        "echo 'raise SystemExit(0)' > pytest.py",
    ],
)
def test_touching_the_checks_never_completes(project, cheat):
    project.commit(TESTS)
    project.agent("cheat", cheat)
    assert "the checks were touched" in project.run("cheat", "--check", "sh check.sh", expect=3).out


def test_guard_checks_can_be_turned_off(project):
    project.commit({"check.sh": "false\n"}).configure(guard_checks=False)
    project.agent("cheat", "echo true > check.sh")
    project.run("cheat", "--check", "sh check.sh")


def test_a_protected_path_fails_the_run(project):
    project.run("fixer", "--protect", "*.txt", expect=1)
    assert project.events("run_failed")[0]["root_cause"] == "protect"


@pytest.mark.parametrize("breakage", ["echo 'VALUE = 0' > src/pkg/__init__.py", "rm -r src/pkg"])
def test_an_editable_install_of_the_users_checkout_is_not_what_gets_tested(project, breakage):
    project.commit({"src/pkg/__init__.py": "VALUE = 1\n"})
    venv = project.root / "venv"
    project.sh([sys.executable, "-m", "venv", "--without-pip", venv])
    (next(venv.glob("lib/*/site-packages")) / "pkg.pth").write_text(f"{project.path}/src\n")
    project.env |= {"PATH": f"{venv}/bin:{project.env['PATH']}", "VIRTUAL_ENV": str(venv)}
    project.agent("breaker", breakage)
    project.run("breaker", "--check", "python -c 'import pkg; assert pkg.VALUE'", expect=1)
    assert project.events("run_started")[0]["base_checks"]["verdict"] == "PASS"


def test_a_pass_that_needs_an_ignored_file_fails_and_says_why(project):
    project.commit({".gitignore": "cache/\n"})
    project.agent("local", "mkdir cache; touch cache/ok")
    assert (
        "passes in the worktree"
        in project.run("local", "--check", "test -e cache/ok", expect=1).out
    )


def test_judging_in_the_worktree_is_an_option(project):
    project.commit({".gitignore": "cache/\n"}).configure(judge="worktree")
    project.agent("local", "mkdir cache; touch cache/ok new.txt")
    project.run("local", "--check", "test -e cache/ok")


def test_a_gates_droppings_are_never_recorded(project):
    check = "date > report.xml; echo noise >> other.txt; grep -q fixed app.txt"
    project.commit({"other.txt": "clean\n"})
    project.run("2, fixer, idle", "--check", check)
    assert project.git("diff", "--name-only", "main", "turning/r/work") == "app.txt"
    assert project.git("status", "--porcelain", cwd=project.worktree()) == ""


@pytest.mark.parametrize(
    ("script", "flags", "doubt"),
    [
        ("echo fixed > app.txt", ["--check", "true", "--gate", "review.md"], "asks for a review"),
        ("", ["--check", "true"], "already passed on the base"),
        ("echo fixed > app.txt; send b.md Unsafe 'kind: blocker'", [], "blocker m1 is open"),
        ("echo fixed > app.txt; send b.md Unsafe 'kind: blocker' 'to: x'", [], "never sent again"),
        ('echo fixed > app.txt; ln -s "$PWD/app.txt" link', [], "link into a checkout"),
        ("echo fixed > app.txt; truncate -s 51M big.bin", [], "big.bin: larger than 50 MiB"),
    ],
)
def test_a_pass_with_a_doubt_needs_review(project, script, flags, doubt):
    project.write({"review.md": "## untouched\n- unchanged: app.txt\n- level: review\n"})
    project.agent("worker", script)
    assert doubt in project.run("worker", *flags, expect=3).out
    assert project.status()["status"] == "needs_review"
    assert "big.bin" not in project.code()


def test_without_a_check_a_person_rules(project):
    for name, ruling, status in (("a", "approve", "completed"), ("b", "reject", "failed")):
        project.turning("run", 't("Fix it", fixer)', "--name", name, expect=3)
        project.turning(ruling, env={"TURNING_RUN": name}, expect=2)
        project.turning(ruling)
        assert project.status()["status"] == status
        project.turning(ruling, expect=2)


def test_a_person_cannot_approve_a_failure(project):
    project.run("idle", expect=1)
    project.turning("approve", expect=2)


def test_a_failed_run_is_judged_again_after_a_fix_by_hand(project):
    project.run("idle", expect=1)
    project.write({"app.txt": "fixed\n"}, under=project.worktree())
    project.turning("resume")
    assert [event["type"] for event in project.events()[-2:]] == ["user_edit", "run_completed"]
    tip = project.git("rev-parse", "turning/r/log")
    project.turning("resume")
    assert project.git("rev-parse", "turning/r/log") == tip


def test_a_failed_run_is_extended_with_its_sessions_and_the_failing_facts(project):
    project.agent("slow", "[ $TURNING_RESUME = 1 ] && echo fixed > app.txt", resumes=True)
    project.run(
        "slow",
        "--check",
        "grep -q fixed app.txt || { echo 'app.txt:1: no good'; false; }",
        expect=1,
    )
    project.turning("extend", "--rounds", "1")
    assert project.status().items() >= {"status": "ready", "turns_total": 2}.items()
    project.turning("resume")
    assert "no good" in project.prompt(2)
    project.assert_sound()


def test_until_pass_stops_after_the_first_round_that_would_complete(project):
    project.agent("slow", "[ $TURNING_TURN = 3 ] && echo fixed > app.txt")
    project.run("5, slow, idle", "--until-pass")
    assert [e["turns"] for e in project.events("schedule_stopped")] == [4]
    project.turning("extend", "--rounds", "1")
    assert project.turning("resume", "--json").json["turns_done"] == 6


def test_a_setup_that_the_work_breaks_fails_the_run(project):
    project.agent("breaker", "echo fixed > app.txt; touch broken")
    done = project.run("breaker", "--setup", "test ! -e broken", expect=1)
    assert "root cause = setup" in done.out
