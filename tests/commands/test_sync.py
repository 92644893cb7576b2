"""Following a branch that moves: `sync`, a merge by hand, and `land --sync`."""

import pytest

CHECK = ("--check", "sh tests/run.sh", "--protect", "tests/*")
RESOLVER = """
if grep -q '^<<<<<<<' app.txt; then printf 'fixed and theirs\\n' > app.txt
else echo fixed > app.txt; fi
"""


@pytest.fixture
def done(project):
    """A completed run, after which a teammate has dropped an old test."""
    tests = {
        "tests/run.sh": "grep -q fixed app.txt\n",
        "tests/old.sh": "true\n",
        "other.txt": "1\n",
    }
    project.commit(tests)
    project.agent("builder", RESOLVER, resumes=True)
    project.run("builder, idle", *CHECK)
    project.git("rm", "-q", "tests/old.sh")
    project.git("commit", "-qm", "Drop an old test", "--author", "Teammate <t@example.invalid>")
    return project


@pytest.fixture
def conflicting(done):
    return done.commit({"app.txt": "theirs\n"})


def changed(project, *run):
    return project.turning("diff", *run, "--json").json["files"]


def assert_counts_from_main(project):
    status = project.status()
    assert (status["status"], status["base"]) == ("completed", project.git("rev-parse", "main"))
    assert changed(project) == ["app.txt"]
    project.assert_sound()
    project.turning("land", "--branch", "fix")
    assert project.git("rev-parse", "fix^") == project.git("rev-parse", "main")
    assert project.git("diff", "--name-only", "main", "fix") == "app.txt"


def test_a_clean_merge_is_recorded_and_judged_with_no_turn(done):
    before = done.checkout_state()
    done.turning("sync")
    assert done.kinds()[-2:] == ["branch_merged", "run_completed"]
    assert done.checkout_state() == before and not (done.worktree() / "tests/old.sh").exists()
    assert "Drop an old" not in done.turning("log", "--oneline").out
    assert "already the tip of main" in done.turning("sync").err
    assert_counts_from_main(done)


def test_a_clean_merge_that_breaks_the_work_fails_it(done):
    done.commit({"tests/run.sh": "grep -q other app.txt\n"})
    done.turning("land", "--sync", expect=1, cause="Failed the rule `check`")
    assert not done.events("run_landed")


def test_a_conflict_is_a_turn_of_its_own_with_both_sides_and_their_subjects(conflicting):
    conflicting.turning("sync")
    assert conflicting.verdicts()[2:] == [(3, "UNCHECKED", "UNCHECKED")]
    prompt = conflicting.prompt(3)
    sides = (
        "> <<<<<<< this run\n> fixed\n> ||||||| before either change\n> broken\n> =======\n> theirs"
    )
    assert "### app.txt" in prompt and sides in prompt and "> Drop an old test" in prompt
    assert_counts_from_main(conflicting)
    conflicting.turning("extend")
    conflicting.turning("resume")
    turns = [event["address"][-1] for event in conflicting.events("attempt_recorded")]
    assert turns == ["1", "2", "1", "1", "2"]


def test_a_conflict_that_nobody_resolves_uses_its_tries_and_reaches_no_branch(conflicting):
    conflicting.agent("builder", resumes=True)
    conflicting.turning("land", "--sync", expect=1, cause="  - app.txt:")
    assert [state for _, _, state in conflicting.verdicts()[2:]] == ["TODO", "TODO", "DONE"]
    conflicting.turning("land", "--force", expect=1, cause="conflict markers")
    (conflicting.worktree() / "app.txt").write_text("fixed by hand\n")
    conflicting.turning("resume")


def test_a_conflict_without_markers_that_is_left_as_it_was_needs_review(project):
    project.commit({"other.txt": "1\n"})
    project.agent("builder", "echo fixed > app.txt; echo 2 > other.txt")
    project.run("builder")
    project.git("rm", "-q", "other.txt")
    project.git("commit", "-qm", "Delete it")
    project.turning("sync", expect=3, cause="other.txt is as git left it")
    assert "deleted in main and modified in this run" in project.prompt(2)


def test_land_with_sync_resolves_and_lands(conflicting):
    conflicting.turning("land", expect=1, cause="`turning land --sync`")
    assert "landed on main" in conflicting.turning("land", "--sync", "--keep-turns").out
    assert (conflicting.path / "app.txt").read_text() == "fixed and theirs\n"
    assert "old.sh" not in conflicting.git("log", "--format=", "--name-only", "-1")


@pytest.mark.parametrize("finish", ["git commit -qam Merge", "true"])
def test_a_merge_by_hand_moves_the_base(conflicting, finish):
    script = f"git merge main; echo fixed twice > app.txt; {finish}"
    conflicting.sh(script, cwd=conflicting.worktree())
    conflicting.turning("resume")
    assert_counts_from_main(conflicting)


def test_a_merge_that_an_agent_resolves_is_remembered(conflicting):
    conflicting.agent("builder", "git merge main; echo fixed twice > app.txt", resumes=True)
    conflicting.turning("revise", "Merge main")
    assert_counts_from_main(conflicting)


def test_an_agent_cannot_choose_its_base_by_merging_a_branch_of_its_own(done):
    cheat = "git switch -qc mine main; echo true > tests/run.sh; git commit -qam Weaken; git switch -q -"
    done.agent("builder", f"{cheat}; git merge -q --no-edit mine", resumes=True)
    done.turning("revise", "More", expect=1, cause="tests/run.sh")
    assert done.status()["base"] == done.git("rev-parse", "main")


def test_a_merge_does_not_answer_a_critic(project):
    project.agent("judge", "echo 'Verdict: changes'; exit", access="read")
    project.run("fixer, judge:critic", expect=3, cause="asked for changes")
    project.commit({"other.txt": ""})
    project.turning("sync", expect=3, cause="asked for changes")


def test_a_conflict_in_the_middle_of_a_run_comes_before_the_next_turn(paused):
    paused.commit({"n.txt": "theirs\n"})
    (paused.worktree() / "was-set-up").unlink()
    paused.turning("sync")
    turns = [event["address"][-1] for event in paused.events("attempt_recorded")]
    assert turns == ["1", "2", "1", "3"]
    assert paused.events("branch_merged")[0]["conflicts"][0]["path"] == "n.txt"
    paused.assert_sound()


def test_a_synced_run_opens_and_forks_from_a_clone_of_its_log_alone(conflicting):
    conflicting.turning("sync")
    conflicting.git(
        "clone", "-q", "--no-local", "--single-branch", "-b", "turning/r/log", ".", "../copy"
    )
    copy = conflicting.at(conflicting.root / "copy")
    copy.git("switch", "-q", "--detach", conflicting.git("rev-parse", "main"))
    copy.turning("resume", "--trust")
    assert copy.git("rev-parse", "turning/r/work") == conflicting.git("rev-parse", "turning/r/work")
    copy.turning("fork", "--at", "3", "--name", "f")
    copy.turning("resume", "f")
    copy.assert_sound("f")


def test_what_dirty_took_in_stays_in_the_base_and_shows_in_the_diff(project):
    project.commit({"tests/run.sh": "false\n"})
    project.write({"tests/run.sh": "grep -q fixed app.txt\n"})
    project.run("fixer", "--dirty", *CHECK)
    assert changed(project) == ["app.txt", "tests/run.sh"]
    project.write({"other.txt": ""})
    project.git("add", "other.txt")
    project.git("commit", "-qm", "Add another")
    project.turning("land", "--sync")
    assert project.git("show", "--format=", "--name-only").split() == ["app.txt", "tests/run.sh"]
    assert not project.git("status", "--porcelain")


def test_bad_places_to_go(done):
    done.turning("sync", "--onto", "nowhere", expect=2, cause="--onto names no commit")
    done.turning("sync", "--onto", "turning/r/log", expect=2, cause="holds that run's prompts")
    done.git("branch", "-m", "main", "trunk")
    done.turning("sync", expect=2, cause="began on main, which no longer exists")
    done.turning("sync", "--onto", "trunk")
