"""Syncing as on macOS, whose one extra call is stood in for."""

import errno
import fcntl
import os

import pytest

from turning_git.store.durable import overwrite_sector, replace_file

FULL_SYNC = 51


class Drive:
    def __init__(self):
        self.flushed, self.only_synced, self.error = [], [], None

    def control(self, descriptor, command):
        assert command == FULL_SYNC
        if self.error:
            raise OSError(self.error, os.strerror(self.error))
        self.flushed.append(os.fstat(descriptor).st_ino)

    def sync(self, descriptor):
        self.only_synced.append(os.fstat(descriptor).st_ino)


@pytest.fixture
def drive(monkeypatch):
    drive = Drive()
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", FULL_SYNC, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", drive.control)
    monkeypatch.setattr(os, "fsync", drive.sync)
    return drive


@pytest.mark.parametrize("write", [replace_file, overwrite_sector])
@pytest.mark.parametrize("is_offered", [True, False])
def test_a_file_and_its_folder_are_flushed_as_far_as_can_be(drive, tmp_path, write, is_offered):
    drive.error = None if is_offered else errno.ENOTSUP
    write(tmp_path / "file", b"text", synced=True)
    both = [(tmp_path / "file").stat().st_ino, tmp_path.stat().st_ino]
    assert (drive.flushed, drive.only_synced) == ((both, []) if is_offered else ([], both))


def test_a_flush_that_fails_is_not_covered_up_by_a_weaker_one(drive, tmp_path):
    drive.error = errno.EIO
    with pytest.raises(OSError, match="Input/output error"):
        replace_file(tmp_path / "file", b"text", synced=True)
