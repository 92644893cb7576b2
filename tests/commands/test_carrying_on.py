"""After a verdict: `revise`, `land --update`, stacked runs, `runs` and `clean`."""

import pytest

REPORT = """\
Made the app say fixed

Commit message:
Fix the app's greeting

It said broken. This fixes #7 [skip ci]
"""
BUILDER = f"""
if [ $TURNING_TURN = 1 ]; then echo fixed > app.txt; cat <<'END'
{REPORT}END
else echo fixed $TURNING_TURN > app.txt; echo "Number the app"; fi; exit
"""


@pytest.fixture
def built(project):
    project.agent("builder", BUILDER, resumes=True)
    project.run("2, builder, idle", "--until-pass")
    return project


def subjects(project, revisions):
    return project.git("log", "--format=%s", revisions).split("\n")


def test_a_revision_keeps_the_session_and_stops_at_the_first_round_that_completes(built):
    built.turning("land")
    built.turning("revise", "Number", "it")
    assert [turn for turn, _, _ in built.verdicts()] == [1, 2, 3, 4]
    assert "Number it" in built.prompt(3) and "## Goal" not in built.prompt(3)
    assert "Number it" in built.prompt(4) and "## Goal" in built.prompt(4)
    built.turning("land")
    assert subjects(built, "main")[:2] == ["Number the app", "Fix the app's greeting"]
    assert built.git("log", "-1", "--format=%b", "main^").startswith(
        "It said broken. This fixes issue #7 (skip ci)\n\nMade by turning"
    )
    built.assert_sound()


def test_a_revision_that_changes_nothing_does_not_complete(built):
    built.agent("builder", resumes=True)
    built.turning("revise", "Do more", expect=3, cause="it changed no code")
    assert len(built.verdicts()) == 4
    built.turning("revise", " ", expect=2, cause="blank")
    built.turning("cancel")
    built.turning("revise", "Do more", expect=1, cause="was cancelled")


def test_an_update_adds_a_commit_and_brings_a_moved_base_as_a_merge(built):
    built.turning("land", "--branch", "fix")
    built.turning("revise", "Number it")
    built.turning("land", "--branch", "fix", expect=1, cause="--update")
    built.turning("land", "--branch", "fix", "--update")
    assert subjects(built, "main..fix") == ["Number the app", "Fix the app's greeting"]
    built.commit({"other.txt": ""})
    built.turning("land", "--branch", "fix", "--update", "--sync")
    assert subjects(built, "main..fix")[0] == "Merge main"
    assert built.git("rev-parse", "fix^2") == built.git("rev-parse", "main")
    assert built.git("diff", "--name-only", "main", "fix") == "app.txt"
    assert "nothing to land" in built.turning("land", "--branch", "fix", "--update").out


def stack(project):
    project.agent("adder", "echo new > new.txt")
    check = "grep -q fixed app.txt && test -e new.txt"
    project.turning("run", 't("Add", adder)', "--name", "s", "--base", "r", "--check", check)


def test_a_stacked_run_lands_after_its_parent_or_together_with_it(built):
    built.turning(
        "start",
        "solo",
        "--goal",
        "x",
        "--agent",
        "idle",
        "--base",
        "turning/r/log",
        expect=2,
        cause="--base r",
    )
    stack(built)
    assert built.turning("diff", "s", "--json").json["files"] == ["new.txt"]
    built.turning("land", "s", expect=1, cause="`turning land r` first")
    assert "includes the work of r: app.txt" in built.turning("land", "s", "--branch", "both").err
    assert built.git("diff", "--name-only", "main", "both").split() == ["app.txt", "new.txt"]
    assert ".turning" not in built.git("log", "--name-only", "both")
    built.commit({"other.txt": ""})
    built.turning("sync", "s")
    built.turning("land", "r")
    built.commit({"app.txt": "fixed, and edited since\n"})
    built.turning("land", "s")
    assert built.git("show", "--format=", "--name-only") == "new.txt"


def test_two_landings_at_once_both_stay_landed(project):
    for name in "ab":
        project.agent(name, f"echo fixed > app.txt; touch {name}")
        project.turning("run", f't("Fix", {name})', "--name", name, "--check", "grep fixed app.txt")
    project.install_hook("pre-commit", "sleep 0.3")
    landings = [project.spawn("land", name) for name in "ab"]
    assert [landing.wait() for landing in landings] == [0, 0]
    assert project.git("ls-tree", "--name-only", "main").split() == ["a", "app.txt", "b"]
    assert not project.git("status", "--porcelain")


def test_what_a_formatting_hook_mends_is_taken_and_judged(built):
    formatter = "grep -qx {0} app.txt || {{ echo {0} > app.txt; exit 1; }}"
    built.install_hook("pre-commit", formatter.format("spoilt"))
    built.turning("land", expect=1, cause="as your hooks left it")
    built.install_hook("pre-commit", formatter.format("fixed."))
    built.turning("land")
    assert built.git("show", "main:app.txt") == "fixed." and not built.git("status", "--porcelain")


def test_clean_removes_what_is_over_and_loses_no_unlanded_work(project):
    names = ("landed", "edited", "cancelled", "waiting")
    for name in names:
        project.agent(name, f"touch {name}")
        team, check = f't("Add", {name}{", human" * (name == "cancelled")})', f"test -e {name}"
        project.turning("run", team, "--name", name, "--check", check, expect=None)
    for command in ("land landed", "land edited", "cancel cancelled"):
        project.turning(*command.split())
    worktrees = {name: project.worktree(name) for name in names}
    (worktrees["edited"] / "by-hand").touch()
    rows = {row.split()[0]: row for row in project.turning("runs").out.splitlines()}
    assert rows["RUN"].split() == ["RUN", "STATUS", "AGE", "TURNS", "SPENT", "LANDED", "GOAL"]
    assert " on main " in rows["landed"] and " no " in rows["waiting"]
    assert project.turning("clean", "--purge", "--older-than", "1 Day").out == "nothing to clean\n"
    project.turning("clean", "--older-than", "7", expect=2, cause="a number and a unit")
    planned = project.turning("clean", "--purge", "--dry-run", "--json").json
    assert all(path.exists() for path in worktrees.values())
    assert project.turning("clean", "--purge", "--json").json == planned
    assert [name for name in names if worktrees[name].exists()] == ["edited", "waiting"]
    assert {run["run"] for run in project.turning("runs", "--json").json} == {*names} - {"landed"}
    assert project.git("show", "turning/cancelled/work:cancelled") == ""


@pytest.mark.parametrize(
    ("rewrite", "flags"),
    [
        (
            "echo more >> debug.txt; git commit -qa --amend --no-edit; git checkout -q HEAD@{1} debug.txt; git commit -qm Back",
            [],
        ),
        (
            "git reset -q --soft HEAD^; git commit -qm 'Squashed (#1)'; echo fixed! > app.txt; git commit -qam Later",
            ["--sync"],
        ),
    ],
)
def test_a_revision_that_undoes_landed_work_lands_although_that_was_rewritten(
    project, rewrite, flags
):
    project.agent("builder", "echo fixed > app.txt; rm debug.txt || touch debug.txt")
    project.run("builder")
    project.turning("land")
    assert project.sh(rewrite).code == 0
    project.turning("revise", "Remove debug.txt")
    project.turning("land", *flags)
    assert project.git("show", "--format=", "--name-status") == "D\tdebug.txt"


def test_syncing_a_run_that_has_landed_keeps_its_verdict(built):
    built.turning("land")
    built.commit({"other.txt": ""})
    assert "nothing to land" in built.turning("land", "--sync").out
    assert built.status()["status"] == "completed" and "in part" not in built.turning("runs").out
    built.turning("revise", "Number it")
    built.turning("land")
    assert built.git("show", "--format=", "--name-only") == "app.txt"


def test_a_stacked_run_needs_nothing_of_its_parent_once_that_has_landed(built):
    stack(built)
    built.turning("land", "r", "-m", "Squashed")
    built.commit({"app.txt": "fixed, and edited since\n"})
    built.turning("clean", "--purge")
    built.turning("land", "s", "--sync")
    assert built.git("show", "--format=", "--name-only") == "new.txt"
