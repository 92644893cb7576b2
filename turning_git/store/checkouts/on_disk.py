"""Looking at a run's worktree without taking it up."""

from pathlib import Path
from tempfile import TemporaryDirectory

from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.info import find_worktree
from turning_git.store.checkouts.snapshots import Snapshots
from turning_git.store.log import Log
from turning_git.store.repository import RunRefs


def tree_on_disk(refs: RunRefs, log: Log, code: str) -> str:
    """What the recorded `code` would become if the edits in the worktree were recorded too."""
    info = find_worktree(refs)
    if not (info and info.ready and info.path.is_dir()):
        return code
    log.packs.write()  # git must have the tree that it compares with
    git, never = Checkout(refs, info.path, "work").git, (*info.included, *info.set_up)
    with TemporaryDirectory(prefix="turning-") as folder:
        snapshots = Snapshots(git, Path(folder, "index"), log.objects, never, info.made)
        snapshots.begin_from(refs.private / "index")  # for its file times
        snapshots.begin(code)
        return snapshots.take().tree
