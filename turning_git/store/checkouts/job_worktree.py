"""A job's own copy of the code, on no branch. Nothing in it outlives the loop."""

from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.info import WorktreeInfo
from turning_git.store.checkouts.snapshots import Snapshot
from turning_git.store.checkouts.worktree import Worktree


class JobWorktree(Worktree):
    def __init__(self, main: Worktree, checkout: Checkout, info: WorktreeInfo, commit: str) -> None:
        super().__init__(checkout, info, main.log, checkout.private)
        self.run_directory = main.run_directory
        self.repairer = main.repairer  # branches and tags belong to the whole repository
        self._commit = commit

    def snapshot(self) -> Snapshot:
        checkout = self.checkout
        checkout.path.mkdir(parents=True, exist_ok=True)
        checkout.abandon_operations()
        if not checkout.is_linked() or checkout.head_file() != f"{self._commit}\n".encode():
            checkout.link(self._commit)
        return super().snapshot()
