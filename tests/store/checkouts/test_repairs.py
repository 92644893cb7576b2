"""Whatever an agent does to git, the record and the user's checkout come through."""

import pytest


@pytest.mark.parametrize(
    ("mischief", "told"),
    [
        ("git checkout -q -b other", "HEAD was moved to refs/heads/other"),
        ("git checkout -q --detach", "HEAD was moved to no branch"),
        ("git checkout -q -f turning/r/log", "HEAD was moved"),
        ("git reset -q --hard HEAD~1", "turning/r/work was moved"),
        ("git clean -qfdx", "run directory was disturbed"),
        ("rm .git", ".git link was disturbed"),
        ("rm .git; git init -q", ".git link was disturbed"),
        ('rm -r "$(git rev-parse --git-dir)"', ".git link was disturbed"),
        ('echo nonsense > "$(git rev-parse --git-dir)/HEAD"', "HEAD"),
        ('touch "$(git rev-parse --git-dir)/index.lock"', "index.lock"),
        ("git update-ref refs/heads/turning/r/log HEAD", "turning/r/log was moved"),
        ("git branch -D turning/r/log", "turning/r/log was deleted"),
        ("git tag -d turning/r/artifacts/first.txt/v1", "first.txt/v1 was deleted"),
        ("echo forged >> .turning/run/events.jsonl", "run directory was disturbed"),
        ('rm -r .turning; ln -s "$NOTES" .turning', "run directory was disturbed"),
        ("git config core.autocrlf input", "git config changed: core.autocrlf"),
        ("git branch -f spare HEAD", "branch spare moved from"),
    ],
)
def test_the_worktree_is_repaired_and_the_user_told(project, mischief, told):
    project.git("branch", "spare")
    project.agent("first", "echo 1 > first.txt; send a.md Here 'artifacts: first.txt'")
    project.agent("unruly", f"{mischief}\necho fixed > app.txt")
    project.agent("after", 'git status --porcelain --branch > "$NOTES/status"; send a.md After')
    before = project.checkout_state()
    assert told in project.run("first, unruly, after").err
    assert (project.notes / "status").read_text() == "## turning/r/work\n"
    assert (project.recorded("app.txt"), project.bodies()) == ("fixed\n", ["Here", "After"])
    assert (project.worktree() / ".turning/run/events.jsonl").read_text() == project.turning(
        "events"
    ).out
    assert project.checkout_state() == before
    assert not (project.notes / "run").exists()
    project.assert_sound()


@pytest.mark.main_path
def test_a_log_branch_moved_mid_turn_does_not_lose_the_next_message(project):
    project.agent(
        "unruly",
        """
        git update-ref refs/heads/turning/r/log HEAD
        send a.md Safe; await "$TURNING_OUTBOX/a.md.accepted"
    """,
    )
    assert "turning/r/log was moved" in project.run("unruly, fixer").err
    assert project.bodies() == ["Safe"]
    project.assert_sound()


def test_an_agent_that_deletes_its_worktree_loses_only_its_own_turn(project):
    project.agent("vandal", 'once done && { here=$PWD; cd /; rm -rf "$here"; }')
    project.run("fixer, vandal", expect=4, cause="disappeared")
    project.turning("resume")
    assert project.code() == ["app.txt"]


def test_a_stash_that_an_agent_pops_is_reported_with_its_id(project):
    project.sh("echo precious > app.txt; git stash -q")
    stash = project.git("rev-parse", "refs/stash")
    project.agent("popper", "git stash -q; git stash pop -q")
    assert f"git stash store {stash}" in project.run("popper, fixer").err
    assert stash in project.events("attempt_recorded")[0]["notes"][0]
