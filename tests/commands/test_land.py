"""`land` puts a run's work on the user's branch, or changes nothing."""

import pytest


def assert_refused(project, *flags, cause):
    before = project.checkout_state(), project.git("for-each-ref"), project.git("diff")
    project.turning("land", *flags, expect=1, cause=cause)
    assert (project.checkout_state(), project.git("for-each-ref"), project.git("diff")) == before


@pytest.mark.main_path
def test_land_makes_one_commit_of_the_users_own(project):
    project.agent("adder", "echo $TURNING_TURN > $TURNING_TURN.txt")
    project.commit({"staged.txt": "old\n"}).run("adder, adder, fixer")
    project.sh("echo new > staged.txt; git add staged.txt; echo x > untracked.txt")
    project.turning("land", "-m", "# Mine")
    assert project.git("log", "-1", "--format=%an|%cn|%B", "--name-only").split() == (
        ["Test", "User|Test", "User|#", "Mine", "1.txt", "2.txt", "app.txt"]
    )
    assert project.git("status", "--porcelain") == "M  staged.txt\n?? untracked.txt"
    assert project.events()[-1]["commit"] == project.git("rev-parse", "HEAD")
    assert "nothing to land" in project.turning("land").out


def test_land_signs_as_the_user_does(project):
    project.sh(f"""
        ssh-keygen -q -t ed25519 -N '' -f {project.home}/key; git config gpg.format ssh
        git config user.signingkey {project.home}/key; git config commit.gpgsign true
    """)
    project.run("fixer")
    project.turning("land")
    assert "SSH SIGNATURE" in project.git("cat-file", "commit", "HEAD")


def test_keep_turns_onto_a_branch_that_has_moved(project):
    project.agent("adder", "echo x > added.txt")
    project.run("adder, idle, fixer")
    project.commit({"moved.txt": "on\n"}).turning("land", "--keep-turns")
    assert project.git("log", "-3", "--format=%s").split("\n") == [
        "fixer took turn 3",
        "adder took turn 1",
        "Add moved.txt",
    ]


@pytest.mark.main_path
def test_a_conflict_changes_nothing_and_a_branch_is_the_way_out(project):
    project.run("fixer")
    project.commit({"app.txt": "something else\n"})
    assert_refused(project, cause="conflicts with your branch in app.txt")
    before = project.checkout_state()
    project.turning("land", "--branch", "fix/app")
    assert project.git("show", "fix/app:app.txt") == "fixed"
    assert project.checkout_state() == before
    assert_refused(project, "--branch", "fix/app", cause="exists")


def test_the_merged_result_is_judged_first(project):
    project.run("fixer", "--check", "grep -q fixed app.txt && test ! -e poison")
    project.commit({"poison": "x"})
    assert_refused(project, cause="fails when merged with your branch")


@pytest.mark.parametrize(
    "local",
    [
        "echo mine > app.txt",
        "echo mine > app.txt; git add app.txt; git show HEAD:app.txt > app.txt",
        "echo mine > new.txt",
        "echo mine > new.txt; echo new.txt >> .git/info/exclude",
        "echo mine > folder",
        "echo mine > folder; echo folder >> .git/info/exclude",
    ],
)
def test_local_changes_in_the_way_stop_a_landing(project, local):
    project.agent("adder", "echo theirs > new.txt; mkdir folder; echo x > folder/x")
    project.run("adder, fixer")
    project.sh(local)
    assert_refused(project, cause="in the way")


@pytest.mark.parametrize("meanwhile", ["true", "git add -A", "git add -A; git commit -qm Mine"])
def test_changes_taken_in_by_dirty_are_not_in_the_way(project, meanwhile):
    project.commit({"old.txt": "old\n"})
    project.sh("echo half > app.txt; echo new > new.txt; rm old.txt")
    before = project.checkout_state()
    project.agent("finisher", "grep -q half app.txt && echo fixed > app.txt")
    project.run("finisher", "--dirty")
    assert project.checkout_state() == before
    project.sh(meanwhile)
    project.turning("land")
    assert project.git("status", "--porcelain") == ""
    assert project.git("ls-files").split() == ["app.txt", "new.txt"]
    assert (project.path / "app.txt").read_text() == "fixed\n"


def test_a_failing_hook_is_shown_and_changes_nothing(project):
    project.install_hook("pre-commit", "echo 'lint says no'; exit 1")
    project.run("fixer")
    assert_refused(project, cause="lint says no")


def test_a_hook_that_breaks_the_work_is_caught(project):
    project.install_hook("pre-commit", "echo broken differently > app.txt; git add app.txt")
    project.run("fixer")
    assert_refused(project, cause="as your hooks left it")


def test_unpassed_work_needs_force(project):
    project.agent("partial", "echo better > app.txt")
    project.run("partial", expect=1, cause="Failed the rule `check`")
    assert_refused(project, cause="--force")
    project.turning("land", "--force")
    assert project.status()["status"] == "failed"
    assert (project.path / "app.txt").read_text() == "better\n"


def test_landing_approves_a_run_that_needs_review(project):
    project.turning(
        "run", 't("Fix it", fixer)', "--name", "r", expect=3, cause="there was no check"
    )
    project.turning("land")
    assert [e["type"] for e in project.events()[-3:]] == ["ruling", "run_completed", "run_landed"]


@pytest.mark.parametrize("removed", [False, True])
def test_an_edit_after_the_verdict_is_judged_before_it_lands(project, removed):
    project.run("fixer")
    project.write({"app.txt": "broken by hand\n"}, under=project.worktree())
    if removed:
        project.turning("remove")
    project.turning("land", expect=1, cause="so its work has not passed")
    assert (project.path / "app.txt").read_text() == "broken\n"


def test_a_run_that_is_extended_lands_again(project):
    project.agent("counter", "echo fixed $TURNING_TURN > app.txt")
    project.run("counter")
    for command in ("land", "extend", "resume", "remove", "land"):
        project.turning(command)
    assert (project.path / "app.txt").read_text() == "fixed 2\n"


def test_hooks_see_the_users_branch_and_may_edit_the_message(project):
    project.install_hook("pre-commit", 'test "$(git branch --show-current)" = main')
    project.install_hook("commit-msg", 'echo "Ticket: 7" >> "$1"')
    project.install_hook("post-commit", 'git log -1 --format=%B main > "$NOTES/announced"')
    project.run("fixer")
    project.turning("land")
    assert "Ticket: 7" in (project.notes / "announced").read_text()


def test_an_ignored_file_in_a_folder_that_becomes_a_link_is_in_the_way(project):
    project.commit({".gitignore": "*.local\n", "conf/a": "a\n"}).write({"conf/keys.local": "mine"})
    project.agent("mover", "mv conf settings; ln -s settings conf")
    project.run("mover, fixer")
    assert_refused(project, cause="in the way")
    (project.path / "conf/keys.local").unlink()
    project.turning("land")


def test_content_that_is_only_staged_is_in_the_way_even_after_dirty(project):
    project.sh("echo staged > app.txt; git add app.txt; echo on disk > app.txt")
    project.run("fixer", "--dirty")
    assert_refused(project, cause="in the way")


def test_a_dirty_file_that_the_user_has_since_committed_is_theirs(project):
    project.write({"notes.txt": "half\n"})
    project.run("fixer", "--dirty")
    project.commit({"notes.txt": "whole\n"}).turning("land")
    assert project.git("show", "--format=", "--name-only") == "app.txt"


def test_land_waits_for_a_merge_to_end(project):
    project.run("fixer")
    project.sh(
        "git switch -qc side; git commit -q --allow-empty -m x; git switch -q main; git merge --no-ff --no-commit side"
    )
    assert_refused(project, cause="under way")


def test_a_conflict_is_resolved_by_merging_in_the_worktree(project):
    project.run("fixer")
    project.commit({"app.txt": "other\n", "more.txt": "more\n"})
    project.sh(
        "git merge main; echo fixed and other > app.txt; git commit -qam Merge",
        cwd=project.worktree(),
    )
    project.turning("land")
    assert project.git("show", "--format=", "--name-only") == "app.txt"
    assert (project.path / "app.txt").read_text() == "fixed and other\n"


def test_land_does_not_approve_a_doubt_that_it_has_just_raised(project):
    project.commit({"check.sh": "false\n"}).run(
        "idle", "--check", "sh check.sh", expect=1, cause="Failed the rule `check`"
    )
    project.write({"check.sh": "true\n"}, under=project.worktree())
    project.turning("land", expect=1, cause="the checks were touched")
    assert "approved although the checks were touched" in project.turning("land").err


def test_a_commit_on_the_work_branch_without_a_worktree_is_a_user_edit(project):
    project.run("fixer")
    project.turning("remove")
    project.git("switch", "-q", "turning/r/work")
    project.commit({"mine.txt": "mine\n"}).git("switch", "-q", "main")
    project.turning("land")
    assert project.events("user_edit")[0]["change"]["folded"] == ["Add mine.txt"]
    assert (project.path / "mine.txt").exists()


def test_a_lock_that_is_not_ours_is_explained_and_left(project):
    (lock := project.path / ".git/index.lock").touch()
    project.run("fixer")
    project.turning("land", expect=1, cause="not turning's")
    assert lock.exists()


def test_a_lock_that_an_editor_holds_for_a_moment_is_waited_for(project):
    project.run("fixer")
    lock = project.path / ".git/index.lock"
    hold = f"touch '{lock}'; (sleep 0.5; rm '{lock}') > /dev/null 2>&1 &"
    project.install_hook("commit-msg", hold)
    project.turning("land")
    assert (project.path / "app.txt").read_text() == "fixed\n"
