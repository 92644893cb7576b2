"""`run` and `start`: what a new run is made from."""

import pytest

from turning_git.system.templates import presets


@pytest.mark.main_path
def test_a_run_leaves_the_users_checkout_alone(project):
    project.write({"notes.txt": "mine\n"})
    before = project.checkout_state()
    done = project.run("2, fixer, idle", "--json")
    assert project.checkout_state() == before
    assert "uncommitted changes are left out (notes.txt)" in done.err
    assert done.json == project.status()
    assert (
        done.json.items()
        >= {
            "run": "r",
            "status": "completed",
            "turns_done": 4,
            "turns_total": 4,
            "next": None,
            "open_requests": [],
            "worktree": str(project.worktree()),
            "run_dir": str(project.worktree() / ".turning/run"),
            "tokens": None,
            "cost_usd": None,
        }.items()
    )
    assert not project.worktree().is_relative_to(project.path)
    assert project.git("status", "--porcelain", cwd=project.worktree()) == ""


@pytest.mark.main_path
def test_plain_words_use_the_default_preset(project):
    done = project.turning(
        "run", "fix the login bug", "--agent", "fixer", expect=3, cause="there was no check"
    )
    assert 't("fix the login bug", 3, builder, critic)' in done.err
    assert project.status()["run"] == "fix-the-login-bug"
    assert "fix the login bug" in project.prompt(1)


@pytest.mark.main_path
def test_an_expression_from_a_file_stdin_or_preset_with_a_goal_from_a_file(project):
    project.write(
        {
            "team.t": b'\xef\xbb\xbft("Old",\r\n  2, a, b)\r\n',
            "SPEC.md": "# New\r\n",
            ".turning/teams/pair.t": 't("GOAL", 2, a, b)',
        }
    )
    for expression in ("@team.t", "-", "pair"):
        arguments = ("plan", expression, "--goal", "@SPEC.md", "--json")
        plan = project.turning(*arguments, stdin='t("Old", 2, a, b)').json
        assert (plan["turns"], plan["schedule"][0]["goal"]) == (4, "# New")


def test_a_taken_name_is_refused_and_a_derived_one_is_numbered(project):
    project.start("fixer")
    tip = project.git("rev-parse", "turning/r/log")
    project.run("fixer", expect=2, cause="turning resume r")
    assert project.git("rev-parse", "turning/r/log") == tip
    names = [project.turning("start", 't("Same goal", idle)', "--json").json["run"] for _ in "12"]
    assert names == ["same-goal", "same-goal-2"]


@pytest.mark.parametrize("name", presets(None))
def test_each_preset_starts(project, name):
    started = project.turning("start", name, "--goal", "Do it", "--agent", "fixer", "--json").json
    assert (started["goal"], started["status"]) == ("Do it", "ready")


def test_a_base_that_holds_a_record_starts_without_it(project):
    project.run("fixer")
    copy = project.git("commit-tree", "turning/r/log^{tree}", "-m", "Commit a record by accident")
    project.turning("start", 't("Again", idle)', "--base", copy)
    assert project.code("again") == ["app.txt"]
    assert len(project.events(run="again")) == 1
    project.assert_sound("again")


def test_a_lock_file_without_a_setup_gets_a_suggestion(project):
    assert "--setup 'npm ci'" in project.commit({"package-lock.json": "{}"}).start("idle").err


def test_the_worktrees_setting(project):
    project.configure(worktrees="inside")
    project.run("fixer", expect=2, cause="outside it")
    project.configure(worktrees="~/trees")
    project.run("fixer")
    assert project.worktree().is_relative_to(project.home / "trees")
