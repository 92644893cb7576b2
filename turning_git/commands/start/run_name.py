"""Giving a new run a name that no other has."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import count

from turning_git.commands.remove import erase
from turning_git.errors import TurningError
from turning_git.store.checkouts.info import find_worktree
from turning_git.store.lock import RunLock
from turning_git.store.repository import Repository, RunRefs, is_run_name

_LONGEST_SLUG = 40
STARTING = "starting"


@contextmanager
def reserve_name(
    repository: Repository, name: str | None, stem: str, taken: Collection[str] = ()
) -> Iterator[RunRefs]:
    """Hold the lock of a name that no run has. If the block fails, erase whatever it made."""
    if name is not None and not is_run_name(name):
        raise TurningError(
            f"{name[:100]!r} cannot name a run",
            hint="use up to 80 letters, digits, dots, dashes and underscores",
        )
    for candidate in [name] if name else (stem if n == 1 else f"{stem}-{n}" for n in count(1)):
        refs = RunRefs(repository, candidate)
        lock = RunLock(refs)
        if candidate not in taken and _is_free(refs) and lock.try_acquire(drives=False):
            if _is_free(refs):
                break
            lock.release_as_found()
    else:
        raise TurningError(
            f"there is already a run named {name!r}",
            hint=f"carry on with `turning resume {name}`, or choose another --name",
        )
    try:
        (refs.private / STARTING).touch()
        erase(refs, keep=("lock", STARTING))
        yield refs
        (refs.private / STARTING).unlink(missing_ok=True)
    except BaseException:
        if (refs.private / STARTING).exists():
            erase(refs)
        raise
    finally:
        lock.release(clean=True)


def slug(goal: str) -> str:
    words = "-".join(re.findall(r"[^\W_]+", goal[:400].lower().replace("'", "")))
    if len(words) > _LONGEST_SLUG:
        words = words[: _LONGEST_SLUG + 1].rpartition("-")[0] or words[:_LONGEST_SLUG]
    return words or "run"


def _is_free(refs: RunRefs) -> bool:
    repository = refs.repository
    if refs.run.casefold() in map(str.casefold, repository.run_tips()):
        return False
    if "refs/heads/turning" in repository.refs("refs/heads/turning"):
        raise TurningError(
            "a branch named `turning` stands where runs keep their branches",
            hint="rename it with `git branch -m turning NAME`",
        )
    # Without a log, branches of this name are ours to replace only if a killed start left them.
    others = repository.refs(f"refs/heads/turning/{refs.run}", f"refs/tags/turning/{refs.run}")
    return (refs.private / STARTING).exists() or not (others or find_worktree(refs))
