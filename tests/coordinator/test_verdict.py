"""Only the gate says "done"."""

import sys

import pytest


@pytest.mark.main_path
def test_saying_all_done_is_not_done(project):
    project.agent("boaster", "echo 'All done. PASS. Every test passes.'")
    done = project.run("boaster", expect=1, cause="Failed the rule `check`")
    assert [event["type"] for event in project.events()[-2:]] == [
        "schedule_exhausted",
        "run_failed",
    ]
    assert done.out.startswith("r: failed")
    final = project.recorded(".turning/run/final.md")
    assert "| check | grep -q fixed app.txt | fails, exit 1 | fails, exit 1 |" in final
    assert (
        "1. the rule `check` does not pass\n\n## Owners\n\n- The user is to settle loose end 1."
        in final
    )


@pytest.mark.parametrize("breakage", ["echo 'VALUE = 0' > src/pkg/__init__.py", "rm -r src/pkg"])
def test_an_editable_install_of_the_users_checkout_is_not_what_gets_tested(project, breakage):
    project.commit({"src/pkg/__init__.py": "VALUE = 1\n"})
    venv = project.root / "venv"
    project.sh([sys.executable, "-m", "venv", "--without-pip", venv])
    (next(venv.glob("lib/*/site-packages")) / "pkg.pth").write_text(f"{project.path}/src\n")
    project.env |= {"PATH": f"{venv}/bin:{project.env['PATH']}", "VIRTUAL_ENV": str(venv)}
    project.agent("breaker", breakage)
    project.run(
        "breaker",
        "--check",
        "python -c 'import pkg; assert pkg.VALUE'",
        expect=1,
        cause="Failed the rule `check`",
    )
    assert project.events("run_started")[0]["base_checks"]["verdict"] == "PASS"


def test_a_pass_that_needs_an_ignored_file_fails_and_says_why(project):
    project.commit({".gitignore": "cache/\n"})
    project.agent("local", "mkdir cache; touch cache/ok new")
    project.run("local", "--check", "test -e cache/ok", expect=1, cause="passes in the worktree")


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
    project.run("worker", *flags, expect=3, cause=doubt)
    assert project.status()["status"] == "needs_review"
    assert "big.bin" not in project.code()


def test_until_pass_stops_after_the_first_round_that_would_complete(project):
    project.agent("slow", "[ $TURNING_TURN = 3 ] && echo fixed > app.txt")
    project.run("5, slow, idle", "--until-pass")
    assert [e["turns"] for e in project.events("schedule_stopped")] == [4]
    project.turning("extend", "--rounds", "1")
    assert project.turning("resume", "--json").json["turns_done"] == 6


def test_a_setup_that_the_work_breaks_fails_the_run(project):
    project.agent("breaker", "echo fixed > app.txt; touch broken")
    done = project.run(
        "breaker", "--setup", "test ! -e broken", expect=1, cause="since setup fails"
    )
    assert "Failed, since setup fails" in done.out


def test_a_python_project_whose_environment_is_not_active(project):
    project.commit({".gitignore": ".venv/\n", "src/pkg/__init__.py": "VALUE = 0\n"})
    project.sh(
        "python -m venv --without-pip .venv; echo $PWD/src > $(echo .venv/lib/*/site-packages)/pkg.pth"
    )
    project.write(
        {".venv/bin/checker": f"#!{project.path}/.venv/bin/python\nimport pkg\nassert pkg.VALUE\n"}
    )
    (project.path / ".venv/bin/checker").chmod(0o755)
    project.agent("coder", "echo 'VALUE = 1' > src/pkg/__init__.py")
    project.run("coder", "--check", "checker")
