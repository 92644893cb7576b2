"""All that a coordinator has in hand while it holds a run and its worktree."""

import asyncio
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from msgspec.structs import replace

from turning_git.coordinator.messages.intake import MessageIntake
from turning_git.coordinator.messages.post import publish
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.throttle import Throttle
from turning_git.coordinator.workspace.checks import CheckRunner
from turning_git.coordinator.writer.journal import Journal
from turning_git.modes.registry import mode_of
from turning_git.record import layout
from turning_git.record.events import Change, CodeEvent, Event, Stop
from turning_git.record.mode import Mode, Publication
from turning_git.record.state import State
from turning_git.store.checkouts.repair import Repairs
from turning_git.store.checkouts.snapshots import Snapshot
from turning_git.store.checkouts.worktree import Worktree
from turning_git.store.objects.trees import differences

T = TypeVar("T")
C = TypeVar("C", bound=CodeEvent)

_FILES_IN_EVENT = 40


@dataclass(frozen=True)
class Inspection:
    """The worktree as somebody left it."""

    snapshot: Snapshot
    repairs: Repairs


@dataclass
class Desk:
    journal: Journal
    worktree: Worktree
    runner: CheckRunner
    intake: MessageIntake
    throttle: Throttle = field(default_factory=Throttle)
    side_desks: list["Desk"] = field(default_factory=list)
    """Those of the other jobs, while items are worked on side by side."""
    is_concluding: bool = False
    """While the verdict is being reached, nothing may add turns."""

    @property
    def state(self) -> State:
        return self.journal.state

    @property
    def mode(self) -> Mode:
        return mode_of(self.state.definition)

    @property
    def reporter(self) -> Reporter:
        return self.journal.reporter

    def take_in(self, *, patient: bool = False) -> None:
        self.intake.take_in(patient=patient, cut_off=self.runner.supervisor.cut_off)

    def record_stop(self, event: Stop) -> None:
        """Unless the run had already stopped for that."""
        stop = self.state.stop
        if stop is None or (stop.reason, stop.detail) != (event.reason, event.detail):
            self.journal.record(event)

    def inspect(self) -> Inspection:
        """Repair whatever was disturbed, then take the files as they stand."""
        journal = self.journal
        with self.worktree.repairer.repairing(self.state.work, journal.tags) as repairs:
            snapshot = self.worktree.snapshot()
        if journal.run_directory and journal.run_directory.is_disturbed():
            journal.restore_run_directory()
        for note in repairs.notes:
            self.reporter.warn(note)
        return Inspection(snapshot, repairs)

    def changed_paths(self, old: str, new: str) -> list[str]:
        return [change.path for change in differences(self.journal.log.objects, old, new)]

    def record_files(
        self,
        event: C,
        found: Inspection,
        kept: str,
        attachments: Mapping[str, bytes] | None = None,
        follow_ups: Callable[[C], Iterable[Event | Publication]] = lambda _: (),
    ) -> C:
        """Commit an event with `kept` as the code. Whatever else was found goes into a patch."""
        journal, state = self.journal, self.state
        on_disk = found.snapshot.tree
        redacted = self.runner.redactor.within
        changed, dropped = self.changed_paths(state.code, kept), self.changed_paths(kept, on_disk)
        files, folded = tuple(changed[:_FILES_IN_EVENT]), tuple(found.repairs.folded)
        details: dict[str, Any] = {
            "change": Change(kept, files, len(changed), folded) if changed else None,
            "set_aside": tuple(dropped[:_FILES_IN_EVENT]),
            "unrecorded": found.snapshot.unrecorded,
            "notes": tuple(found.repairs.notes),
            "merged": found.repairs.merged if kept == on_disk else None,
        }
        event = replace(event, seq=state.seq + 1, **redacted(details))
        patch = {layout.patch(event): self.worktree.patch(kept, on_disk)} if dropped else {}
        for path in set(event.unrecorded) - set(state.unrecorded):
            self.reporter.warn(f"not recorded, and still on disk: {path}")
        self.worktree.expect(event.seq, state.code, on_disk, setting_aside=bool(dropped))
        event = journal.add(event, {**(attachments or {}), **patch})
        for follow_up in follow_ups(event):
            if isinstance(follow_up, Publication):
                sender, turn = follow_up.sender, state.current_turn
                publish(journal, sender, turn, follow_up.name, follow_up.data)
            else:
                journal.add(follow_up)
        journal.flush()
        self.worktree.settle(state.seq, state.code)
        return event

    async def in_background(self, job: Callable[[], T]) -> T:
        """Wait for blocking work while the writer's thread goes on taking in messages."""
        loop = asyncio.get_running_loop()
        future: asyncio.Future[T] = loop.create_future()

        def settle(setter: Callable[[Any], None], value: object) -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(lambda: None if future.done() else setter(value))

        def work() -> None:
            try:
                settle(future.set_result, job())
            except Exception as error:
                settle(future.set_exception, error)

        # A daemon, since a request to a model cannot be cancelled, only abandoned.
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        try:
            return await future
        except asyncio.CancelledError:
            self.runner.supervisor.cancel()
            raise
