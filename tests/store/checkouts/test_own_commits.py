"""What an agent commits is in the code, or else in a patch that a doubt names."""

import re
from pathlib import Path

import pytest

NEWER_GIT = Path(__file__).parents[3] / ".tools/conda/bin"
LINES = "".join(f"line {n}\n" for n in range(20))
HELPERS = """
stage() { git update-index --add --cacheinfo "100644,$(echo "$2" | git hash-object -w --stdin),$1"; }
commit() { git add -A; git commit -qm Mine; }
echo fixed > app.txt; commit
"""
SIDE = "git switch -qc side; echo more >> lib/a.txt; commit; git switch -q -"
CHMOD = "git update-index --chmod=+x run.sh; git commit -qm Mine"


@pytest.fixture
def repo(project):
    return project.commit({"run.sh": "true\n", "lib/a.txt": LINES})


def doubts(project):
    return [doubt["what"] for doubt in project.events("review_requested")[-1]["doubts"]]


def patch_named_in(project, doubt):
    return project.recorded(re.search(r"\.turning/run/\S+\.patch", doubt)[0])


@pytest.mark.parametrize(
    ("script", "path", "in_patch"),
    [
        (CHMOD, "run.sh", "new mode 100755"),
        (f"{CHMOD}; echo false >> run.sh", "run.sh", "new mode 100755"),
        ("echo x > n.sh; git add --chmod=+x n.sh; git commit -qm Mine", "n.sh", "new mode 100755"),
        ("stage new.txt unseen; git commit -qm Mine; touch later", "new.txt", "+unseen"),
        ("stage run.sh unseen; git commit -qm Mine", "run.sh", "+unseen"),
        (
            "stage run.sh unseen; git update-index --skip-worktree run.sh; commit",
            "run.sh",
            "+unseen",
        ),
        (
            "git rm -q --cached run.sh; echo run.sh > .gitignore; commit; echo x >> run.sh",
            "run.sh",
            "deleted file",
        ),
        (
            'export GIT_INDEX_FILE="$NOTES/index"; git read-tree HEAD; stage run.sh unseen\n'
            'git update-ref HEAD "$(git commit-tree -p HEAD -m Mine "$(git write-tree)")"',
            "run.sh",
            "+unseen",
        ),
        (SIDE, "lib/a.txt", "+more"),
        (f"{SIDE}; git branch -qD side", "lib/a.txt", "+more"),
        (f"{SIDE}; sed -i 1d lib/a.txt", "lib/a.txt", "+more"),
        ("git switch -qd; echo x > new.txt; commit; git switch -q -", "new.txt", "+x"),
        ("echo x > new.txt; commit; git switch -qd HEAD~", "new.txt", "+x"),
        ("echo x > new.txt; commit; git branch kept; git reset -q --hard HEAD~", "new.txt", "+x"),
    ],
)
def test_what_only_a_commit_holds_is_kept_and_doubted(repo, script, path, in_patch):
    repo.agent("committer", HELPERS + script)
    repo.run("committer, idle", expect=3, cause=f"a change to {path} that is not in the code")
    [doubt] = doubts(repo)
    assert f"a change to {path} that is not in the code" in doubt
    patch = patch_named_in(repo, doubt)
    assert in_patch in patch
    assert "app.txt" not in patch
    repo.assert_sound()


@pytest.mark.parametrize(
    "script",
    [
        "echo 1 > run.sh; commit; echo 2 > run.sh",
        "echo 1 > run.sh; commit; echo true > run.sh",
        "echo 1 > run.sh; commit; git checkout -q HEAD~ -- run.sh",
        "echo 1 > new.txt; commit; rm new.txt",
        "echo 1 > new.txt; commit; git mv new.txt newer.txt",
        "echo 1 | tee a > b; commit; echo 2 > a; rm b; git stash -q; git stash pop -q",
        "rm run.sh; commit; echo again > run.sh",
        "chmod +x run.sh; commit; echo 1 >> run.sh",
        "chmod +x run.sh; commit; sleep 0.05; chmod -x run.sh",
        "echo 1 > new.txt; commit; git reset -q --hard HEAD~",
        "echo 1 > a; commit; git switch -qd HEAD~; git switch -q -; echo 2 > a; git commit -qam Mine --amend",
        "git switch -qc side; echo 1 > run.sh; commit; echo 2 > run.sh",
        f"{SIDE}; git merge -q side; echo other > lib/a.txt",
        f"{SIDE}; echo x > b; commit; git cherry-pick side; echo other > lib/a.txt",
        f"{SIDE}; git checkout -q side -- lib; sed -i 1d lib/a.txt",
        "git switch -q theirs; git switch -q -",
        "git init -q sub; echo x > sub/x; git -C sub add x; git -C sub commit -qm x; commit",
        'cd "$NOTES/../repo"; echo x > users.txt; commit',
    ],
)
def test_committing_and_going_on_raises_nothing(repo, script):
    repo.git("switch", "-qc", "theirs")
    repo.commit({"theirs.txt": "x\n"}).git("switch", "-q", "main")
    repo.agent("committer", HELPERS + script)
    assert "not in the code" not in repo.run("committer, idle").text


@pytest.mark.parametrize("flags", ["", "--sparse-index"])
def test_what_a_sparse_checkout_hides_is_recorded(repo, flags):
    script = f"echo x > lib/b.txt; commit; git sparse-checkout set {flags} elsewhere"
    repo.agent("narrow", HELPERS + script)
    assert "hidden by a sparse checkout" in repo.run("narrow").err
    assert repo.code() == ["app.txt", "lib/a.txt", "lib/b.txt", "run.sh"]


@pytest.mark.parametrize(
    ("script", "mend"),
    [(CHMOD, "chmod +x run.sh; echo 1 >> run.sh"), (SIDE, "git merge side; sed -i 1d lib/a.txt")],
)
def test_the_doubt_ends_for_good_once_the_code_holds_it(repo, script, mend):
    repo.agent("committer", HELPERS + script)
    repo.agent("mender", mend)
    repo.agent("later", "rm run.sh lib/a.txt")
    assert "not in the code" in repo.run("committer, mender, later").err


@pytest.mark.parametrize("script", [CHMOD, f"{SIDE}; git branch -qD side"])
def test_the_user_can_apply_the_patch_after_git_has_dropped_the_commit(repo, script):
    repo.agent("committer", HELPERS + script)
    repo.run("committer", expect=3, cause="that is not in the code")
    repo.git("gc", "-q", "--prune=now")
    repo.write({"other.txt": "x\n"}, repo.worktree())
    repo.turning("resume", expect=3, cause="that is not in the code")
    [doubt] = doubts(repo)
    assert repo.sh(re.search("`(git apply .*)`", doubt)[1], cwd=repo.worktree()).code == 0
    repo.turning("resume")
    repo.assert_sound()


def test_it_is_found_after_a_crash_and_without_reflogs(repo):
    repo.git("config", "core.logAllRefUpdates", "false")
    repo.agent("committer", f"once begun && {{ {HELPERS}{SIDE}; hang; }}")
    repo.start("committer")
    repo.kill_mid_turn()
    repo.turning("resume", expect=3, cause="that is not in the code")
    [doubt] = doubts(repo)
    assert "+more" in patch_named_in(repo, doubt)


@pytest.mark.parametrize("option", ["--ref-format=reftable", "--object-format=sha256"])
def test_in_other_kinds_of_repository(blank, option):
    blank.env["PATH"] = f"{NEWER_GIT}:{blank.env['PATH']}"
    repo = blank.init(option).commit({"run.sh": "true\n", "lib/a.txt": LINES})
    repo.agent("committer", f"{HELPERS}{SIDE}; echo x > gone; commit; rm gone; {CHMOD}")
    repo.agent("idle")
    repo.run("committer, idle, idle", expect=3, cause="that is not in the code")
    assert [re.search("change to (.*) that", d)[1] for d in doubts(repo)] == ["run.sh", "lib/a.txt"]
    assert [len(event["left_out"]) for event in repo.events("attempt_recorded")] == [2, 0, 0]


def test_a_commit_by_hand_counts_too(repo):
    repo.start("fixer")
    repo.sh(CHMOD, cwd=repo.worktree())
    repo.turning("resume", expect=3, cause="that is not in the code")
    assert "a change to run.sh" in doubts(repo)[0]


def test_a_readers_commit_is_kept_without_a_doubt(repo):
    repo.agent("reader", f"{HELPERS}{SIDE}", access="read")
    assert "+more" in patch_named_in(repo, repo.run("reader, fixer").err)


def test_an_included_file_stays_out_of_the_patch(repo):
    repo.commit({".gitignore": ".env\n", ".worktreeinclude": ".env\n"}).write({".env": "hidden\n"})
    repo.agent("committer", HELPERS + SIDE.replace("commit;", "git add -f .env; commit;"))
    repo.run("committer", expect=3, cause="that is not in the code")
    assert "hidden" not in patch_named_in(repo, doubts(repo)[0])
