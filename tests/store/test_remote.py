"""A remote that hangs, and one that is only slow."""

import pytest

from turning_git.errors import OperationalError
from turning_git.store.remote.remote import Remote, Unreachable
from turning_git.store.repository import Repository

REF = "refs/turning/note"


@pytest.fixture
def remote(blank):
    blank.init().git("clone", "-q", "--bare", ".", blank.root / "remote.git")
    blank.git("remote", "add", "origin", blank.root / "remote.git")
    return Remote(Repository.discover(blank.path), "origin")


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("turning_git.store.remote.remote._SILENT_SECONDS", 2)


def on_push(blank, script):
    hook = blank.root / "remote.git/hooks/pre-receive"
    hook.write_text(f"#!/bin/sh\n{script}\n")
    hook.chmod(0o755)


def test_a_push_that_hangs_is_given_up(remote, blank, impatient):
    on_push(blank, "sleep 600")
    with pytest.raises(Unreachable, match="origin: no answer in 2 s"):
        remote.put(REF, b"data")


def test_a_push_goes_on_for_as_long_as_there_is_news_of_it(remote, blank, impatient):
    on_push(blank, "for n in $(seq 12); do echo checking; sleep 0.2; done")
    assert remote.put(REF, b"data") == remote.tip(REF) is not None


def test_a_silent_fetch_from_a_remote_that_answers_is_made_again_as_a_pack(
    remote, blank, impatient
):
    theirs = blank.at(blank.root / "remote.git")
    commit = theirs.git("commit-tree", "-m", "Theirs", "main^{tree}")
    theirs.git("update-ref", REF, commit)
    hang_once = f"mkdir '{blank.root}/tried' 2> /dev/null && sleep 600; git upload-pack"
    blank.git("config", "remote.origin.uploadpack", hang_once)
    remote.fetch(REF)
    assert blank.git("log", "--format=%s", commit) == "Theirs"
    assert list(blank.path.glob(".git/objects/pack/*.pack"))


def test_a_refusal_is_quoted_without_the_reports_of_progress(remote, blank):
    on_push(blank, "echo Not today; exit 1")
    with pytest.raises(OperationalError, match=f"refused a push to {REF}: remote: Not today; To "):
        remote.put(REF, b"data")
