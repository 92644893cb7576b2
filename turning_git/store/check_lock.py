"""Making checks wait for each other, across all the runs of a repository."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from turning_git.store.repository import Repository


@contextmanager
def only_check_running(repository: Repository) -> Iterator[None]:
    """The kernel lets go of the lock however its holder ends."""
    with (repository.common_dir / "turning-checks").open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
