"""A home that is renamed after a kill, with the worktree in it."""

import fcntl

import pytest


@pytest.fixture
def killed(project):
    """The repository is in the home too, and half.txt is only on disk."""
    project.path = project.path.rename(project.home / "repo")
    project.agent("slow", "once begun && { echo half > half.txt; hang; }")
    project.start("fixer, slow")
    project.kill_mid_turn()
    with (project.path / ".git/turning/r/warden.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # held until the agent is gone
    return project


def rename_home(project):
    old, project.home = project.home, project.home.rename(project.root / "renamed")
    project.env["HOME"] = str(project.home)
    if project.path.is_relative_to(old):
        project.path = project.home / "repo"
    return old


@pytest.mark.parametrize("how", ["plainly", "leaving a link", "without the repository"])
def test_the_worktree_is_found_with_its_edits(killed, how):
    inside = killed.worktree().relative_to(killed.home)
    if how == "without the repository":
        killed.path = killed.path.rename(killed.root / "outside")
    old = rename_home(killed)
    if how == "leaving a link":
        old.symlink_to(killed.home)
    else:
        killed.env["XDG_DATA_HOME"] = str(killed.root / "other") if how == "plainly" else ""
    assert "the worktree has moved" in killed.turning("resume").err
    assert killed.code() == ["app.txt", "half.txt"]
    assert killed.worktree() == killed.home / inside
    assert old.is_symlink() or not old.exists()
    assert killed.git("status", "--porcelain", cwd=killed.worktree()) == ""


@pytest.mark.parametrize("command", [["resume"], ["land", "--force"]], ids=lambda c: c[0])
def test_a_worktree_that_cannot_be_found_is_named(killed, command):
    worktree = killed.worktree()
    hidden = worktree.rename(killed.root / "hidden")
    old = rename_home(killed)
    killed.install_hook("pre-commit", "true")  # so that `land` needs a checkout
    said = killed.turning(*command).err
    assert f"no longer at {worktree}" in said
    assert "may be left behind" in said
    assert not old.exists()
    assert (hidden / "half.txt").exists()
