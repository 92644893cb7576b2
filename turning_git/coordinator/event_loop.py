"""The event loop under a run that is driven: it takes in messages, orders and signals."""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from turning_git.coordinator.context import RunContext
from turning_git.coordinator.orders.delivery import carry_out, inbox_of, serve
from turning_git.coordinator.orders.rulings import needs_judging
from turning_git.coordinator.recovery import record_interruption
from turning_git.coordinator.writer.export_file import ExportFile
from turning_git.errors import Interrupted
from turning_git.outbox.inbox import Answer, Cancel, Pause, Say
from turning_git.outbox.intake import STILL_SECONDS
from turning_git.outbox.watcher import Watcher
from turning_git.system.processes.signals import stop_signals

_SLOW_TIMER_SECONDS = 1.0

Work = Callable[[RunContext], Coroutine[Any, Any, None]]


class _Cancelled(Exception):
    pass


def run_event_loop(context: RunContext, work: Work) -> None:
    """Run `work` on this thread, taking in messages whenever it waits."""
    try:
        asyncio.run(_run(context, work))
    except _Cancelled:
        _record_what_was_cut_off(context)
    except asyncio.CancelledError:
        _record_what_was_cut_off(context)
        ExportFile.put_in_order(context.journal)
        hint = f"nothing is lost; carry on with `turning resume {context.state.run}`"
        raise Interrupted("interrupted", hint=hint) from None
    serve(context.journal)
    ExportFile.put_in_order(context.journal)


async def _run(context: RunContext, work: Work) -> None:
    loop, woken = asyncio.get_running_loop(), asyncio.Event()
    context.main.intake.open_outboxes()
    folders = [context.main.intake.outbox.root, inbox_of(context.journal.refs).folder]
    wake = lambda: woken.is_set() or loop.call_soon_threadsafe(woken.set)  # noqa: E731
    with closing(Watcher(folders, context.main.intake.outbox.renamed, wake)) as watcher:
        context.main.intake.outbox.on_flood = watcher.suspend
        listening = asyncio.create_task(_listen(context, watcher, woken))
        working = asyncio.create_task(work(context))
        with _on_signals(lambda: loop.call_soon_threadsafe(working.cancel)):
            await asyncio.wait([working, listening], return_when=asyncio.FIRST_COMPLETED)
            first = listening if listening.done() else working
            for task in (working, listening):
                task.cancel()
            await asyncio.gather(working, listening, return_exceptions=True)
        first.result()


async def _listen(context: RunContext, watcher: Watcher, woken: asyncio.Event) -> None:
    while True:
        woken.clear()
        if context.interrupted.is_set():
            raise asyncio.CancelledError
        if context.journal.log.lease:
            context.journal.log.lease.check()
        watcher.renew()
        context.main.worktree.beat()
        workspaces = [*context.lasting, *context.jobs]
        for each in workspaces:
            each.take_in(patient=True)
        _take_orders(context)
        soon = any(each.intake.outbox.has_unsettled_files for each in workspaces)
        with suppress(TimeoutError):
            async with asyncio.timeout(STILL_SECONDS / 2 if soon else _SLOW_TIMER_SECONDS):
                await woken.wait()


def _take_orders(context: RunContext) -> None:
    inbox = inbox_of(context.journal.refs)
    for name, order in inbox.orders():
        if isinstance(order, Cancel):
            raise _Cancelled  # it is carried out once the agent has been stopped
        if isinstance(order, Pause):
            context.throttle.pause()
            these = "these attempts" if len(context.state.in_flight) > 1 else "this attempt"
            inbox.answer(name, Answer(f"{context.state.run} will pause after {these}"))
        elif needs_judging(context.state, order):
            context.has_waiting_rulings = True
            if context.state.settled[0] == context.state.code:
                context.throttle.stopping.set()
        elif isinstance(order, Say) or not context.is_concluding:
            carry_out(context.journal, inbox, name, order)


def _record_what_was_cut_off(context: RunContext) -> None:
    record_interruption(context)
    for workspace in context.lasting:
        workspace.take_in()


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
