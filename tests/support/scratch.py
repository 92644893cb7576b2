"""Where the tests' folders are made."""

import os
import shutil
from pathlib import Path

MEMORY = Path("/dev/shm")
_ROOM = 2 << 30  # the whole suite leaves about 600 MB


def prefer_memory():
    """A run syncs a hundred times, which on a slow disk takes longer than all the rest of it.

    No test can tell: a process that is killed loses nothing that it has written.
    """
    if (
        os.access(MEMORY, os.W_OK)
        and shutil.disk_usage(MEMORY).free > _ROOM
        and not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC
    ):
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(MEMORY))
