"""`verify` can fail, and names the commit at fault."""

import pytest

from tests.compatibility.recorded import MORE, clone

LOG = "refs/heads/turning/r/log"
EVENTS = ".turning/run/events.jsonl"
LIE_IN = "for f in $(find .turning -name '*{}'); do echo lie >> $f; done"


@pytest.fixture
def recorded(project):
    project.agent("worker", "echo fixed > app.txt; send a.md 'The truth' 'artifacts: app.txt'")
    project.run("worker, idle")
    project.assert_sound()
    return project


def rewrite(project, script, first, log=LOG, reword="cat"):
    """Apply a shell script to the files of every commit from event `first` on."""
    commits = project.git("rev-list", "--reverse", "--grep=^Turning-Seq", log).split()
    project.git("worktree", "add", "-q", "--detach", "../forge", commits[first - 2])
    forge = project.at(project.root / "forge")
    forged = []
    for commit in commits[first - 1 :]:
        message = f"git log -1 --format=%B {commit} | {reword}"
        forge.sh(f"git read-tree --reset -u {commit}; {script}; git add -Af")
        forge.sh(f"{message} | git commit -qF -")
        forged.append(forge.git("rev-parse", "HEAD"))
    project.git("update-ref", log, forged[-1])
    return forged[0]


@pytest.mark.parametrize(
    ("script", "first", "cause"),
    [
        (
            f"sed -i.b 's/The truth/A lie/' {EVENTS}; rm {EVENTS}.b",
            6,
            "earlier events were rewritten",
        ),
        (f"sed -i.b 's/The truth/A lie/' {EVENTS}; rm {EVENTS}.b", 4, "does not match its event"),
        (f"echo nonsense >> {EVENTS}", 5, "cannot be read"),
        ("echo lie >> .turning/run/board.md", 6, "board.md was changed"),
        ("echo lie >> .turning/run/artifacts/app.txt", 3, "not the version"),
        ("find .turning -name '*envelope.md' -exec rm {} +", 6, "envelope.md was changed"),
        ("echo lie >> .turning/run/board.md", 4, "board.md was changed"),
        ("echo lie >> .turning/run/final.md", 9, "final.md was changed"),
        ("git checkout HEAD .turning/run/state.md", 9, "put back as it was"),
        (LIE_IN.format("result.md"), 5, "not the result that the event has"),
        (LIE_IN.format("envelope.md"), 5, "envelope.md was changed"),
        (
            f'sed -i.b \'$s/"ruled":false/"ruled":true/\' {EVENTS}; rm {EVENTS}.b',
            9,
            "does not match its event",
        ),
        ("echo backdoor > extra.txt", 6, "its code is not what the events say"),
    ],
)
def test_a_rewritten_history(recorded, script, first, cause):
    bad = rewrite(recorded, script, first)
    report = recorded.turning("verify", "--json", expect=1, cause=cause).json
    assert (report["ok"], report["commit"]) == (False, bad)
    assert cause in report["error"]


@pytest.mark.parametrize(
    ("reword", "cause"),
    [
        ("sed '1s/completed/failed/'", "message was changed"),
        ("sed /Checksums/d", "lost its checksums"),
    ],
)
def test_a_reworded_commit(recorded, reword, cause):
    bad = rewrite(recorded, "true", 9, reword=reword)
    report = recorded.turning("verify", "--json", expect=1, cause=cause).json
    assert report["commit"] == bad
    assert cause in report["error"]


def replacing(old, new, name, line=""):
    path = f".turning/run/{name}"
    return f"sed -i.b '{line}s/{old}/{new}/' {path}; rm {path}.b"


@pytest.mark.parametrize(
    ("run", "script", "kind", "cause"),
    [
        ("nested", replacing('"body":"', '"body":"Not ', "events.jsonl", "$"), "message", "does not match its event"),
        ("nested", replacing('\\("body":".\\)[^"]*', "\\1", "events.jsonl", "$"), "message", "does not match its event"),
        ("nested", replacing('"body":"[^"]*', '"body":"', "events.jsonl", "$"), "message", "does not match its event"),
        ("nested", replacing('"kind":"[a-z]*"', '"kind":"steer"', "events.jsonl", "$"), "message", "does not match its event"),
        ("nested", replacing("^\\(### [a-z]* m[0-9]*\\) [^ ]*", "\\1 other", "board.md"), "message", "board.md is not what"),
        ("nested", replacing('"goal":"', '"goal":"Not ', "events.jsonl"), "message", "earlier events"),
        ("nested", replacing("^> ", "> Not ", "board.md"), "message", "board.md is not what"),
        ("nested", "echo lie >> .turning/run/board.md", "message", "board.md is not what"),
        ("nested", "echo lie >> .turning/run/board.md", "attempt_recorded", "board.md was changed"),
        ("nested", LIE_IN.format("/artifacts/*").replace("-name", "-type f -path"), "attempt_recorded", "was changed"),
        ("doubted", LIE_IN.format("result.md"), "attempt_recorded", "not the result"),
        ("doubted", LIE_IN.format("envelope.md"), "schedule_exhausted", "envelope.md was changed"),
        ("doubted", replacing("needs_review", "completed", "final.md"), "review_requested", "final.md is not what"),
        ("doubted", replacing("needs_review", "completed", "state.md"), "review_requested", "state.md is not what"),
    ],
)  # fmt: skip
def test_a_rewritten_history_of_format_1(blank, run, script, kind, cause):
    project, log = clone(blank, MORE), f"refs/heads/turning/{run}/log"
    project.git("update-ref", log, f"origin/turning/{run}/log")
    bad = rewrite(project, script, project.events(kind, run)[-1]["seq"], log)
    report = project.turning("verify", run, "--json", expect=1, cause=cause).json
    assert report["commit"] == bad
    assert cause in report["error"]


@pytest.mark.main_path
def test_a_moved_work_branch(recorded):
    recorded.git("update-ref", "refs/heads/turning/r/work", "main")
    recorded.turning("verify", expect=1, cause="the work branch is not where")


def test_a_missing_commit(recorded):
    skipping = recorded.sh(
        f"git log -1 --format=%B {LOG} | git commit-tree {LOG}^{{tree}} -p {LOG}~2"
    ).out.strip()
    recorded.git("update-ref", LOG, skipping)
    recorded.turning("verify", expect=1, cause=f"{skipping}: event 9 follows event 7")


def test_missing_commits_at_the_end(recorded):
    recorded.git("update-ref", LOG, f"{LOG}~7")
    recorded.turning("verify", expect=1, cause="commits may be missing")


@pytest.mark.parametrize("harm", ["tag -f -a -m x {} main", "tag -d {}"])
def test_a_moved_tag_is_found_and_resume_puts_it_back(recorded, harm):
    tag = "turning/r/artifacts/app.txt/v1"
    commit = recorded.git("rev-parse", f"{tag}^{{}}")
    recorded.git(*harm.format(tag).split())
    recorded.turning("verify", expect=1, cause=f"{commit}: its tag")
    recorded.turning("resume")
    recorded.assert_sound()


def test_a_deleted_tag_is_found_without_the_work_branch(recorded):
    recorded.git("tag", "-d", "turning/r/artifacts/app.txt/v1")
    recorded.git("update-ref", "-d", "refs/heads/turning/r/work")
    recorded.turning("verify", expect=1, cause="was deleted")


def test_a_pass_of_format_1_says_how_far_it_goes(blank):
    assert "checked only in part" in clone(blank, MORE).turning("verify", "nested").out


def test_a_newer_format_is_refused_by_name(recorded):
    assert recorded.events()[0]["format"] == 2
    rewrite(recorded, f'sed -i.b \'s/"format":2/"format":7/\' {EVENTS}; rm {EVENTS}.b', 2)
    for command in ("status", "resume", "events"):
        recorded.turning(command, expect=2, cause="format 7")
