"""`remove` loses no work unasked."""

import pytest


@pytest.mark.main_path
def test_remove_records_stray_edits_first(project):
    project.run("fixer")
    worktree = project.worktree()
    project.write({"app.txt": "fixed better\n", "new.txt": "new\n"}, under=worktree)
    project.turning("remove", cwd=worktree)
    assert (project.recorded("app.txt"), project.recorded("new.txt")) == ("fixed better\n", "new\n")
    assert not worktree.exists()
    assert project.status()["worktree"] is None
    project.assert_sound()


def test_purge_refuses_unlanded_work_and_then_leaves_nothing(project):
    refs = project.git("for-each-ref", "--format=%(refname)")
    project.agent("worker", "echo fixed > app.txt; send a.md Hi 'artifacts: app.txt'")
    project.run("worker")
    project.turning("remove", "--purge", expect=1, cause="on none of your branches")
    assert project.worktree().exists()
    project.turning("land")
    project.turning("remove", "--purge")
    assert project.git("for-each-ref", "--format=%(refname)") == refs
    assert not (project.path / ".turning").exists()
    assert not (project.path / ".git/turning").exists()
    assert not list(project.path.glob(".git/objects/pack/*.keep"))
    project.git("fsck")


def test_purge_refuses_work_whose_landing_is_gone(project):
    project.run("fixer")
    project.turning("land", "--branch", "pr")
    project.git("branch", "-D", "pr")
    project.turning("remove", "--purge", expect=1, cause="on none of your branches")


def test_a_worktree_is_rebuilt_even_if_the_work_broke_setup(project):
    project.agent("breaker", "echo fixed > app.txt; touch broken")
    project.run("breaker", "--setup", "test ! -e broken", expect=1, cause="since setup fails")
    project.turning("remove")
    project.turning("resume", expect=1, cause="since setup fails")
    (project.worktree() / "broken").unlink()
    project.turning("resume")
