"""Requests to one remote service: limited, retried, checked and cached."""

import asyncio
import hashlib
import json
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, Generic, TypeVar
from urllib.parse import quote_plus

import httpx2
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_exponential, wait_random

from medverdict.net.cache import ReplyCache
from medverdict.net.errors import RequestError, hide_credentials, status_error
from medverdict.net.limits import shared_throttle
from medverdict.net.shared_pace import SharedPace

T = TypeVar("T")

MAX_REPLY_BYTES = 32 << 20
_MAX_MESSAGE = 240
_CONNECT_SECONDS = 5.0
_backoff = wait_exponential(multiplier=0.25, max=4) + wait_random(0, 0.25)


class Network:
    """The connections and the cache that all services share."""

    def __init__(self, cache: ReplyCache | None, pace: SharedPace | None = None) -> None:
        self.cache = cache
        self.pace = pace
        self._client: httpx2.AsyncClient | None = None

    @property
    def client(self) -> httpx2.AsyncClient:
        if self._client is None:
            logging.getLogger("httpx2").addFilter(hide_credentials)
            agent = f"medverdict/{version('medverdict')}"
            self._client = httpx2.AsyncClient(follow_redirects=True, headers={"User-Agent": agent})
        return self._client

    async def aclose(self) -> None:
        if self._client is not None:
            client, self._client = self._client, None
            await client.aclose()
        if self.pace:
            await self.pace.aclose()


@dataclass(frozen=True)
class Reply(Generic[T]):
    value: T
    cached: bool


@dataclass(frozen=True)
class Service:
    """A remote service. Every failure is a `RequestError` that names it and holds no key."""

    network: Network
    name: str
    base_url: str = field(repr=False)
    per_second: float
    connections: int
    timeout: float
    retries: int
    key: str | None = field(default=None, repr=False)
    # The query parameter that carries the key. Without one, it is a bearer token.
    key_parameter: str | None = None

    async def request(
        self,
        path: str,
        parse: Callable[[bytes], T],
        *,
        params: Mapping[str, str | int] | None = None,
        body: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply[T]:
        """GET `path` under the base, or POST `body` as JSON. Only a reply that `parse` accepts is cached.

        `parse` runs in a thread. It raises `RequestError` for an error that the service reports. Anything
        else that it raises means a garbled reply, which is asked for again.
        """
        url = f"{self.base_url.rstrip('/')}/{path}" if path else self.base_url
        asked = json.dumps([url, params, body, headers], sort_keys=True)
        cache_key = hashlib.sha256(asked.encode()).hexdigest()
        if kept := await asyncio.to_thread(self._recall, cache_key, parse):
            return kept
        seconds_spent = 0.0

        async def attempt() -> T:
            nonlocal seconds_spent
            throttle = shared_throttle(f"{self.name} {self.base_url}", self.per_second, self.connections)
            async with throttle.turn(self.network.pace):
                started = time.monotonic()
                try:
                    content = await self._send(url, params or {}, body, headers or {})
                except RequestError as error:
                    if error.transient and error.wait and error.wait <= self._patience:
                        await throttle.pause(error.wait, self.network.pace)
                    raise
                finally:
                    seconds_spent += time.monotonic() - started
            return await asyncio.to_thread(self._accept, cache_key, content, parse)

        def give_up(state: RetryCallState) -> bool:
            too_slow = seconds_spent + state.idle_for + state.upcoming_sleep > self._patience
            return state.attempt_number > self.retries or too_slow

        retrying = AsyncRetrying(
            retry=retry_if_exception(_is_transient), wait=_wait, stop=give_up, reraise=True
        )
        try:
            return Reply(await retrying(attempt), cached=False)
        except RequestError as error:
            raise RequestError(self._describe(error), status=error.status) from None

    @property
    def _patience(self) -> float:
        """Seconds of failing and waiting after which no try starts, so a hang is tried twice."""
        return max(2 * self.timeout, 5.0)

    async def _send(
        self, url: str, params: Mapping[str, Any], body: Mapping[str, Any] | None, headers: Mapping[str, str]
    ) -> bytes:
        if self.key and self.key_parameter:
            params = {**params, self.key_parameter: self.key}
        elif self.key:
            headers = {**headers, "Authorization": f"Bearer {self.key}"}
        content = bytearray()
        try:
            # One deadline for the whole reply: the client's own would let a trickle run for ever.
            async with (
                asyncio.timeout(self.timeout),
                self.network.client.stream(
                    "GET" if body is None else "POST",
                    url,
                    params=params or None,
                    json=body,
                    headers=headers,
                    timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
                ) as response,
            ):
                async for block in response.aiter_bytes():
                    content += block
                    if len(content) > MAX_REPLY_BYTES:
                        raise RequestError(f"the reply is larger than {MAX_REPLY_BYTES >> 20} MB")
        except TimeoutError:
            raise RequestError(f"no answer within {self.timeout:g} s", transient=True) from None
        except httpx2.ConnectTimeout:
            raise RequestError("could not connect (timed out)", transient=self.timeout > 10) from None
        except httpx2.ConnectError:
            raise RequestError("could not connect", transient=True) from None
        except (httpx2.InvalidURL, httpx2.LocalProtocolError, UnicodeError):
            raise RequestError("its address or key holds characters that cannot be sent") from None
        except httpx2.HTTPError as error:
            raise RequestError(f"the connection failed ({type(error).__name__})", transient=True) from None
        if response.status_code != 200:
            raise status_error(response.status_code, bytes(content), response.headers.get("Retry-After"))
        return bytes(content)

    def _recall(self, cache_key: str, parse: Callable[[bytes], T]) -> Reply[T] | None:
        content = self.network.cache.get(cache_key) if self.network.cache else None
        try:
            return None if content is None else Reply(_parse(content, parse), cached=True)
        except RequestError:
            return None

    def _accept(self, cache_key: str, content: bytes, parse: Callable[[bytes], T]) -> T:
        value = _parse(content, parse)
        if self.network.cache and not (self.key and self.key.encode() in content):
            self.network.cache.put(cache_key, content)
        return value

    def _describe(self, error: RequestError) -> str:
        cause = str(error)
        if self.key:
            cause = cause.replace(self.key, "***").replace(quote_plus(self.key), "***")
        cause = " ".join("".join(char if char.isprintable() else " " for char in cause[:2000]).split())
        later = f"; it asks to wait {error.wait:.0f} s" if error.wait else ""
        return f"{self.name} is unavailable: {cause[:_MAX_MESSAGE].rstrip('.')}{later}."


def _parse(content: bytes, parse: Callable[[bytes], T]) -> T:
    try:
        return parse(content)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise RequestError("the reply could not be read", transient=True) from None


def _is_transient(error: BaseException) -> bool:
    return isinstance(error, RequestError) and error.transient


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    return error.wait if isinstance(error, RequestError) and error.wait is not None else _backoff(state)
