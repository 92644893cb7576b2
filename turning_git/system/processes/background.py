"""Waiting under asyncio for work that blocks, and stopping its children if that is cancelled."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from turning_git.system.processes.supervisor import Supervisor

T = TypeVar("T")


async def in_background(supervisor: Supervisor, blocking: Callable[[], T]) -> T:
    loop = asyncio.get_running_loop()
    future: asyncio.Future[T] = loop.create_future()

    def settle(setter: Callable[[Any], None], value: object) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(lambda: None if future.done() else setter(value))

    def work() -> None:
        try:
            settle(future.set_result, blocking())
        except Exception as error:
            settle(future.set_exception, error)

    # A daemon, since a request to a model cannot be cancelled, only abandoned.
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        return await future
    except asyncio.CancelledError:
        supervisor.cancelled.set()
        try:
            await asyncio.sleep(0)  # the other jobs do the same, so that all stop at once
        finally:
            supervisor.cancel()
        raise
