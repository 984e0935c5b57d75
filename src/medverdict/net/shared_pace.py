"""Rates that hold across processes, kept in Redis. While it is down, each process keeps to them alone."""

import contextlib
import time
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pydantic import SecretStr

from medverdict.domain.errors import BadInputError

if TYPE_CHECKING:
    from redis.asyncio import Redis

_SOCKET_SECONDS = 2
_RETRY_SECONDS = 5
# The generic cell rate algorithm, on Redis's clock. The key holds the time at which nothing is owed.
_TAKE = """
local clock = redis.call('TIME')
local now = clock[1] + clock[2] / 1e6
local interval, burst = tonumber(ARGV[1]), tonumber(ARGV[2])
local due = math.max(tonumber(redis.call('GET', KEYS[1]) or 0), now)
local wait = due - now - (burst - 1) * interval
if burst == 0 then due = math.max(due, now + interval)
elseif wait > 0 then return tostring(wait)
else due = due + interval end
redis.call('SET', KEYS[1], string.format('%.6f', due), 'PX', math.ceil((due - now) * 1000) + 1)
return '0'
"""


def missing_extra() -> BadInputError:
    message = (
        "runs.broker_url needs Celery and Redis's client. Install them: pip install 'medverdict[celery]'"
    )
    return BadInputError(message, code="bad_setting")


def open_redis(url: SecretStr) -> "Redis":
    """Connects when it is first used."""
    try:
        from redis.asyncio import Redis
        from redis.asyncio.retry import Retry
        from redis.backoff import NoBackoff
    except ImportError:
        raise missing_extra() from None
    with contextlib.suppress(ValueError):
        parts = urlsplit(url.get_secret_value())
        if parts.scheme in ("redis", "rediss") and "@" not in parts.path + parts.query + parts.fragment:
            return Redis.from_url(
                url.get_secret_value(),
                decode_responses=True,
                socket_timeout=_SOCKET_SECONDS,
                socket_connect_timeout=_SOCKET_SECONDS,
                retry=Retry(NoBackoff(), 1),  # once, for a connection that has gone stale
            )
    message = (
        "runs.broker_url is not a valid address. Write redis://:PASSWORD@HOST:PORT/0, "
        "with any of : / ? # @ % in the password percent-encoded."
    )
    raise BadInputError(message, code="bad_setting")


class SharedPace:
    def __init__(self, url: SecretStr) -> None:
        self._url = url
        self._redis: Redis | None = None
        self._down_until = 0.0

    async def take(self, name: str, interval: float, burst: int = 1) -> float:
        """Takes a turn and returns 0, or returns the seconds until there may be one."""
        self._redis = self._redis or open_redis(self._url)
        from redis import RedisError

        if time.monotonic() >= self._down_until:
            try:
                return float(await self._redis.eval(_TAKE, 1, f"medverdict.pace.{name}", interval, burst))
            except (RedisError, OSError):
                self._down_until = time.monotonic() + _RETRY_SECONDS
        return 0.0

    async def pause(self, name: str, seconds: float) -> None:
        """Nobody gets a turn for so long."""
        await self.take(name, seconds, burst=0)

    async def aclose(self) -> None:
        if self._redis is not None:
            redis, self._redis = self._redis, None
            await redis.aclose()
