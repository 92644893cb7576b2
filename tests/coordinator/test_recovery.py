"""What a crash or a loss left behind is put right before the run goes on."""

import fcntl
from pathlib import Path

import pytest


def test_a_readers_cut_off_edits_go_but_a_persons_stay(project):
    project.agent("reader", "once begun && { echo x > readers.txt; hang; }", access="read")
    project.start("fixer, reader")
    project.kill_mid_turn()
    with (project.path / ".git/turning/r/warden.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # held until the agent is gone
    project.sh("sleep 0.05; echo x > persons.txt", cwd=project.worktree())
    project.turning("resume")
    assert project.code() == ["app.txt", "persons.txt"]


def test_a_gate_that_is_cut_off_leaves_no_droppings(project):
    check = 'grep -q fixed app.txt && { touch dropping; [ -e "$NOTES/hanging" ] || { touch "$NOTES/hanging"; sleep 60; }; }'
    project.start("fixer", "--check", check)
    project.kill_mid_turn()
    project.turning("resume")
    assert "dropping" not in project.git("log", "--format=", "--name-only", "turning/r/work")


def test_our_stale_locks_are_cleared(halfway):
    halfway.kill_mid_turn()
    admin = Path(halfway.git("rev-parse", "--absolute-git-dir", cwd=halfway.worktree()))
    branches = halfway.path / ".git/refs/heads/turning/r"
    locks = [admin / "index.lock", branches / "log.lock", branches / "work.lock"]
    for lock in locks:
        lock.touch()
    assert "stale lock" in halfway.turning("resume").err
    assert not any(lock.exists() for lock in locks)


@pytest.mark.main_path
def test_the_log_branch_alone_rebuilds_the_rest(paused):
    derived = paused.git("for-each-ref", "refs/tags", "refs/heads/turning/r/work")
    paused.git("worktree", "remove", "--force", paused.worktree())
    paused.git("branch", "-D", "turning/r/work")
    paused.git("tag", "-d", "turning/r/artifacts/n.txt/v1")
    paused.sh("git reflog expire --expire=now --all; git gc -q --prune=now")
    paused.turning("say", "While it is gone")
    paused.turning("submit", stdin="Mine too")
    assert paused.git("for-each-ref", "refs/tags", "refs/heads/turning/r/work") == derived
    assert (paused.worktree() / "was-set-up").exists()
    assert "user_edit" not in paused.kinds()
    paused.assert_sound()
