"""When attempts may begin. All of a loop's jobs share this."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from time import monotonic


@dataclass
class Throttle:
    is_paused: bool = False
    stopping: asyncio.Event = field(default_factory=asyncio.Event)
    """Once it is set, nobody rests and no attempt begins."""
    held_until: float = 0
    began: dict[int, float] = field(default_factory=dict)
    """When each attempt under way did, by its turn."""
    _free: asyncio.Semaphore = field(default_factory=asyncio.Semaphore)
    _holders: set[object] = field(default_factory=set)

    def allow(self, jobs: int) -> None:
        """How many members of groups may be at work at a time."""
        self._free = asyncio.Semaphore(jobs)

    @asynccontextmanager
    async def job(self) -> AsyncIterator[None]:
        await self._free.acquire()
        self._holders.add(asyncio.current_task())
        try:
            yield
        finally:
            self.give_way()

    def give_way(self) -> None:
        """Let another member work in this task's place."""
        if asyncio.current_task() in self._holders:
            self._holders.remove(asyncio.current_task())
            self._free.release()

    def pause(self) -> None:
        self.is_paused = True
        self.stopping.set()

    def hold_all(self, seconds: float) -> None:
        self.held_until = max(self.held_until, monotonic() + seconds)

    @property
    def seconds_held(self) -> int:
        return max(int(self.held_until - monotonic()), 0)

    async def rest(self, seconds: float = 0) -> None:
        """For that long, and for as long as all jobs are held."""
        end = monotonic() + seconds
        while not self.stopping.is_set() and (left := max(end, self.held_until) - monotonic()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stopping.wait(), left)
