"""When attempts may begin. All of a loop's jobs share this."""

import asyncio
from contextlib import suppress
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
