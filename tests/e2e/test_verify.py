"""`verify` can fail, and names the commit at fault."""

import pytest

LOG = "refs/heads/turning/r/log"
EVENTS = ".turning/run/events.jsonl"


@pytest.fixture
def recorded(project):
    project.agent("worker", "echo fixed > app.txt; send a.md 'The truth' 'artifacts: app.txt'")
    project.run("worker, idle")
    project.assert_sound()
    return project


def rewrite(project, script, first):
    """Apply a shell script to the files of every commit from event `first` on."""
    commits = project.git("rev-list", "--reverse", f"main..{LOG}").split()
    project.git("worktree", "add", "-q", "--detach", "../forge", commits[first - 2])
    forge = project.at(project.root / "forge")
    forged = []
    for commit in commits[first - 1 :]:
        forge.sh(
            f"git read-tree --reset -u {commit}; {script}; git add -Af; git commit -qC {commit}"
        )
        forged.append(forge.git("rev-parse", "HEAD"))
    project.git("update-ref", LOG, forged[-1])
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
        ("echo backdoor > extra.txt", 6, "its code is not what the events say"),
    ],
)
def test_a_rewritten_history(recorded, script, first, cause):
    bad = rewrite(recorded, script, first)
    report = recorded.turning("verify", "--json", expect=1).json
    assert (report["ok"], report["commit"]) == (False, bad)
    assert cause in report["error"]


def test_a_missing_commit(recorded):
    skipping = recorded.sh(
        f"git log -1 --format=%B {LOG} | git commit-tree {LOG}^{{tree}} -p {LOG}~2"
    ).out.strip()
    recorded.git("update-ref", LOG, skipping)
    assert f"{skipping}: event 9 follows event 7" in recorded.turning("verify", expect=1).err


def test_missing_commits_at_the_end(recorded):
    recorded.git("update-ref", LOG, f"{LOG}~7")
    assert "commits may be missing" in recorded.turning("verify", expect=1).err


@pytest.mark.parametrize("harm", ["tag -f -a -m x {} main", "tag -d {}"])
def test_a_moved_tag_is_found_and_resume_puts_it_back(recorded, harm):
    tag = "turning/r/artifacts/app.txt/v1"
    commit = recorded.git("rev-parse", f"{tag}^{{}}")
    recorded.git(*harm.format(tag).split())
    assert f"{commit}: its tag" in recorded.turning("verify", expect=1).err
    recorded.turning("resume")
    recorded.assert_sound()


def test_a_newer_format_is_refused_by_name(recorded):
    rewrite(recorded, f'sed -i.b \'s/"format":2/"format":7/\' {EVENTS}; rm {EVENTS}.b', 2)
    for command in ("status", "resume", "events"):
        assert "format 7" in recorded.turning(command, expect=2).err
