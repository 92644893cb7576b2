"""A run whose repository is cloned, copied or moved."""

import shutil


def test_a_fresh_clone_needs_trust_once(paused):
    paused.git("clone", "-q", "--no-local", "--no-tags", "--single-branch", ".", "../clone")
    clone = paused.at(paused.root / "clone")
    clone.git("fetch", "-q", "origin", "turning/r/log:refs/remotes/origin/turning/r/log")
    assert clone.status()["turns_done"] == 2
    clone.turning("verify")
    for command in (["resume"], ["land", "--force"], ["submit"], ["fork", "--at", "1"]):
        clone.turning(*command, stdin="x", expect=2, cause="another repository")
    refusal = clone.turning("resume", expect=2, cause="another repository").err
    assert "setup: touch was-set-up\n  check: grep -q fixed app.txt\n  agent: sh " in refusal
    assert not (clone.path / ".turning").exists()
    clone.turning("resume", "--trust")
    assert clone.git("for-each-ref", "refs/tags") == paused.git("for-each-ref", "refs/tags")
    clone.turning("extend")
    resumed = clone.turning("resume", expect=3, cause="is for a person")
    assert "another machine or in another worktree" in resumed.err
    clone.assert_sound()


def test_a_moved_repository_is_repaired(paused):
    worktree = paused.worktree()
    paused.write({"by-hand.txt": "mine\n"}, under=worktree)
    moved = paused.at(paused.path.rename(paused.root / "moved"))
    moved.turning("resume")
    assert moved.worktree() == worktree
    assert "by-hand.txt" in moved.code()
    assert moved.git("status", "--porcelain", "-uno", cwd=worktree) == ""


def test_a_copy_never_touches_the_originals_run(halfway):
    loop = halfway.resume_until_agent_hangs()
    copy = halfway.at(shutil.copytree(halfway.path, halfway.root / "copy", symlinks=True))
    tip, link = halfway.git("rev-parse", "turning/r/log"), halfway.worktree() / ".git"
    before = link.read_text()
    copy.turning("resume")
    assert copy.worktree() != halfway.worktree()
    copy.turning("remove", "--purge", "--force")
    assert (halfway.git("rev-parse", "turning/r/log"), link.read_text()) == (tip, before)
    halfway.release()
    assert loop.wait() == 0
    assert "ERROR" not in [e["verdict"] for e in halfway.events("attempt_recorded")]


def test_a_copy_of_a_moved_repository_leaves_the_worktree_to_whichever_took_it(paused):
    moved = paused.at(paused.path.rename(paused.root / "moved"))
    copy = paused.at(shutil.copytree(moved.path, paused.root / "copy", symlinks=True))
    moved.turning("resume")
    copy.turning("remove", "--purge", "--force")
    assert (moved.worktree() / "n.txt").exists()


def test_a_worktree_that_git_has_moved_is_followed(paused):
    paused.git("worktree", "move", paused.worktree(), paused.root / "elsewhere")
    paused.write({"by-hand.txt": "mine\n"}, under=paused.root / "elsewhere")
    paused.turning("resume")
    assert "by-hand.txt" in paused.code()
    assert paused.worktree() == paused.root / "elsewhere"


def test_turns_that_were_taken_in_a_clone_are_not_taken_again(paused):
    paused.git("clone", "-q", ".", "../clone")
    paused.at(paused.root / "clone").turning("resume", "--trust")
    paused.git("fetch", "-q", "../clone", "+refs/heads/*:refs/remotes/other/*")
    advice = paused.turning("resume", expect=4, cause="has gone further").err.split("`")[1]
    paused.sh(advice)
    paused.turning("resume")
    assert [e["turn"] for e in paused.events("attempt_recorded")] == [1, 2, 3]
    assert "user_edit" not in paused.kinds()
    paused.assert_sound()
