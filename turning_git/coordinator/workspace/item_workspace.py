"""A job's workspace in a quest with edits. Other jobs move the code while it is at work."""

from collections.abc import Mapping

from msgspec.structs import replace

from turning_git.coordinator.workspace.checks import CheckRunner
from turning_git.coordinator.workspace.workspace import C, Inspection, Workspace
from turning_git.record.events import AttemptRecorded
from turning_git.store.checkouts.worktree import JobWorktree


class ItemWorkspace(Workspace):
    is_apart = True

    def __init__(
        self, main: Workspace, worktree: JobWorktree, runner: CheckRunner, code: str, work: str
    ) -> None:
        super().__init__(main.journal, worktree, runner, main.users_checkout)
        self._main, self._code, self._work = main, code, work
        self.holds_others_back = False
        """Its whole attempt has the turn to merge."""

    @property
    def code(self) -> str:
        return self._code

    @property
    def work(self) -> str:
        return self._work

    def move_onto(self, code: str, work: str, files: str) -> None:
        """`files` has the edits that were here, on top of that code."""
        self._start_from(code, work)
        self.worktree.show(files)
        self.worktree.follow(work)

    def settle(self) -> None:
        self._start_from(self.state.code, self.state.work)
        super().settle()

    def _start_from(self, code: str, work: str) -> None:
        self._code, self._work = code, work
        # What the last item's checks found on that code saves running them on it again.
        self.item_results |= self._main.item_results

    def record_files(
        self, event: C, found: Inspection, kept: str, attachments: Mapping[str, bytes] | None = None
    ) -> C:
        """Only the edits of an item that passes are kept."""
        has_passed = False
        if isinstance(event, AttemptRecorded):
            has_passed = event.state in ("PASS", "UNCHECKED")
            event = replace(event, edits_on=self.code)
        if has_passed and kept != self.code:
            assert self.code == self.state.code, "these edits were judged on older code"
            self._main.item_results = {k: r for k, r in self.item_results.items() if k[1] == kept}
        else:
            kept = self.state.code
        event = super().record_files(event, found, kept, attachments)
        if event.change:
            self._main.settle()
        return event
