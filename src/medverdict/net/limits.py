"""How fast a service may be asked, shared by all runs in the process."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiolimiter import AsyncLimiter


class Throttle:
    def __init__(self, per_second: float, connections: int) -> None:
        # A bucket of one spaces requests evenly. A larger one would let a burst break the limit.
        self._limiter = AsyncLimiter(1, 1 / per_second)
        self._connections = asyncio.Semaphore(connections)
        self._paused_until = 0.0

    def pause(self, seconds: float) -> None:
        """Holds back every request: a Retry-After is meant for the client, not for one call."""
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._connections:
            await self._limiter.acquire()
            while (wait := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(wait)
                await self._limiter.acquire()
            yield


_throttles: dict[asyncio.AbstractEventLoop, dict[tuple[str, float, int], Throttle]] = {}


def shared_throttle(service: str, per_second: float, connections: int) -> Throttle:
    """The one throttle of a service on the running loop, however many checkers use it."""
    for loop in list(_throttles):
        if loop.is_closed():
            _throttles.pop(loop, None)
    own = _throttles.setdefault(asyncio.get_running_loop(), {})
    key = (service, per_second, connections)
    if key not in own:
        own[key] = Throttle(per_second, connections)
    return own[key]
