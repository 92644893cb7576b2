import pytest

from turning_git.store.git import Git, GitError


@pytest.mark.parametrize(
    ("said", "hint"),
    [
        (b"fatal: sha1 file 'index.lock' write error. Out of diskspace", "free some space"),
        (b"error: unable to write: No space left on device", "free some space"),
        (b"fatal: Unable to create 'packed-refs.lock': File exists.", "not turning's"),
        (b"fatal: bad object", "fix what git reports"),
    ],
)
def test_the_hint_fits_what_git_said(said, hint):
    assert hint in GitError("status", said).hint


def test_a_time_out_is_a_failure_although_git_itself_ended_well(tmp_path):
    lingering = Git(tmp_path).configured("alias.linger=!sleep 60 &")
    done = lingering.attempt("linger", seconds=0.5)
    assert done.returncode != 0
    assert done.stderr == b"no answer in 0.5 s"


@pytest.mark.parametrize(
    ("lock", "command"),
    [
        ("index.lock", "read-tree HEAD"),
        ("HEAD.lock", "update-ref HEAD HEAD"),
        ("refs/heads/new.lock", "branch new"),
        ("config.lock", "config a.b c"),
    ],
)
def test_a_lock_that_another_git_holds_for_a_moment_is_waited_for(
    blank, monkeypatch, lock, command
):
    (held := blank.init().path / ".git" / lock).touch()
    monkeypatch.setattr("turning_git.store.git.sleep", lambda _: held.unlink())
    Git(blank.path, env=blank.env, as_user=True).run(*command.split())
    assert not held.exists()


def test_git_flushes_the_drive_whatever_the_user_has_set(blank):
    blank.init().git("config", "core.fsyncMethod", "writeout-only")
    assert Git(blank.path).text("config", "core.fsyncMethod") == "fsync"
