"""How fast a service may be asked, shared by all runs in the process and, given Redis, by all processes."""

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiolimiter import AsyncLimiter

from medverdict.net.shared_pace import SharedPace


class Throttle:
    def __init__(self, service: str, per_second: float, connections: int) -> None:
        self._name = hashlib.sha256(service.encode()).hexdigest()[:16]  # a mirror's address may hold a key
        self._interval = 1 / per_second
        # A bucket of one spaces requests evenly. A larger one would let a burst break the limit.
        self._limiter = AsyncLimiter(1, 1 / per_second)
        self._connections = asyncio.Semaphore(connections)
        self._paused_until = 0.0

    async def pause(self, seconds: float, pace: SharedPace | None = None) -> None:
        """Holds back every request: a Retry-After is meant for the client, not for one call."""
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)
        if pace:
            await pace.pause(self._name, seconds)

    @asynccontextmanager
    async def turn(self, pace: SharedPace | None = None) -> AsyncIterator[None]:
        async with self._connections:
            await self._limiter.acquire()
            while (wait := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(wait)
                await self._limiter.acquire()
            while pace and (wait := await pace.take(self._name, self._interval)):  # noqa: ASYNC110
                await asyncio.sleep(wait)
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
        own[key] = Throttle(service, per_second, connections)
    return own[key]
