"""Keeping an ear open while a run is driven: for the outbox, the user's orders and signals."""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from turning_git.coordinator.orders.delivery import carry_out, inbox_of, serve
from turning_git.coordinator.recovery import record_interruption
from turning_git.coordinator.workspace.workspace import Desk
from turning_git.coordinator.writer.export_file import ExportFile
from turning_git.errors import Interrupted
from turning_git.fleet.clone.claim import check_lease
from turning_git.outbox.inbox import Answer, Cancel, Pause, Say
from turning_git.outbox.intake import STILL_SECONDS
from turning_git.outbox.watcher import Watcher
from turning_git.system.processes.signals import stop_signals

_SLOW_TIMER_SECONDS = 1.0

Work = Callable[[Desk], Coroutine[Any, Any, None]]


class _Cancelled(Exception):
    pass


def run_event_loop(desk: Desk, work: Work) -> None:
    """Run `work` on this thread, taking in messages whenever it waits."""
    try:
        asyncio.run(_run(desk, work))
    except _Cancelled:
        _record_what_was_cut_off(desk)
    except asyncio.CancelledError:
        _record_what_was_cut_off(desk)
        ExportFile.put_in_order(desk.journal)
        hint = f"nothing is lost; carry on with `turning resume {desk.state.run}`"
        raise Interrupted("interrupted", hint=hint) from None
    serve(desk.journal)
    ExportFile.put_in_order(desk.journal)


async def _run(desk: Desk, work: Work) -> None:
    loop, stirred = asyncio.get_running_loop(), asyncio.Event()
    desk.intake.open_outboxes()
    folders = [desk.intake.outbox.root, inbox_of(desk.journal.refs).folder]
    wake = lambda: stirred.is_set() or loop.call_soon_threadsafe(stirred.set)  # noqa: E731
    with closing(Watcher(folders, desk.intake.outbox.renamed, wake)) as watcher:
        desk.intake.outbox.on_flood = watcher.suspend
        listening = asyncio.create_task(_listen(desk, watcher, stirred))
        working = asyncio.create_task(work(desk))
        with _on_signals(lambda: loop.call_soon_threadsafe(working.cancel)):
            await asyncio.wait([working, listening], return_when=asyncio.FIRST_COMPLETED)
            first = listening if listening.done() else working
            for task in (working, listening):
                task.cancel()
            await asyncio.gather(working, listening, return_exceptions=True)
        first.result()


async def _listen(desk: Desk, watcher: Watcher, stirred: asyncio.Event) -> None:
    while True:
        stirred.clear()
        if desk.journal.log.lease:
            check_lease(desk.journal.log.lease)
        watcher.renew()
        desk.worktree.beat()
        desks = [desk, *desk.side_desks]
        for each in desks:
            each.take_in(patient=True)
        _take_orders(desk)
        soon = any(each.intake.outbox.has_unsettled_files for each in desks)
        with suppress(TimeoutError):
            async with asyncio.timeout(STILL_SECONDS / 2 if soon else _SLOW_TIMER_SECONDS):
                await stirred.wait()


def _take_orders(desk: Desk) -> None:
    inbox = inbox_of(desk.journal.refs)
    for name, order in inbox.orders():
        if isinstance(order, Cancel):
            raise _Cancelled  # it is carried out once the agent has been stopped
        if isinstance(order, Pause):
            desk.throttle.pause()
            these = "these attempts" if len(desk.state.in_flight) > 1 else "this attempt"
            inbox.answer(name, Answer(f"{desk.state.run} will pause after {these}"))
        elif isinstance(order, Say) or not desk.is_concluding:
            carry_out(desk.journal, inbox, name, order)


def _record_what_was_cut_off(desk: Desk) -> None:
    record_interruption(desk)
    desk.take_in()


@contextmanager
def _on_signals(stop: Callable[[], object]) -> Iterator[None]:
    """The first signal stops the run between two writes. A second Ctrl-C does not wait."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = {number: signal.getsignal(number) for number in stop_signals()}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def handle(number: int, frame: object) -> None:
        # A closing terminal hangs up twice: through its shell, and then through the kernel.
        if number == signal.SIGHUP and usual[signal.SIGHUP] == signal.SIG_DFL:
            usual[signal.SIGHUP] = signal.SIG_IGN
        restore()
        stop()

    for number in usual:
        signal.signal(number, handle)
    try:
        yield
    finally:
        restore()
