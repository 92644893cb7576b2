import pytest

from turning_git.store.git import GitError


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
