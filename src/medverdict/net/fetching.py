"""Fetches a user's URL, within limits on its address, size, time and redirects."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version

import httpx2

from medverdict.domain.errors import BadInputError, SourceError
from medverdict.domain.run_requests import require_web_address
from medverdict.net.addresses import Address, AddressGuard
from medverdict.settings.articles import FetchSettings

_CONNECT_SECONDS = 5.0
_ACCEPT = "text/html, application/pdf, text/markdown, text/plain, */*;q=0.1"


@dataclass(frozen=True)
class Download:
    # As it was sent: a server may gzip it though it was asked not to.
    content: bytes
    media_type: str
    charset: str | None


@dataclass(frozen=True)
class Fetcher:
    limits: FetchSettings
    guard: AddressGuard
    transport: httpx2.AsyncBaseTransport | None = None

    async def vet(self, url: str) -> None:
        """Refuses an address that may not be fetched. A host that is not found fails the run instead."""
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                await self.guard.addresses(_parsed(url).raw_host.decode())
        except (SourceError, TimeoutError):
            return

    async def fetch(self, url: str) -> Download:
        target = _parsed(url)
        try:
            async with asyncio.timeout(self.limits.timeout):
                for _ in range(self.limits.max_redirects + 1):
                    found = await self._get(target, await self.guard.addresses(target.raw_host.decode()))
                    if isinstance(found, Download):
                        return found
                    target = _parsed(found, target)
        except TimeoutError:
            raise _failed(target, f"it took over {self.limits.timeout:g} s") from None
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise _failed(
                target, "its certificate is not valid" if "CERTIFICATE" in str(error) else "could not connect"
            ) from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise _failed(target, f"the connection failed ({type(error).__name__})") from None
        raise _failed(target, f"it redirects more than {self.limits.max_redirects} times")

    async def _get(self, url: httpx2.URL, addresses: Sequence[Address]) -> Download | str:
        """The page, or where it has moved to."""
        headers = {
            "Host": url.netloc.decode(),
            "User-Agent": f"medverdict/{version('medverdict')}",
            "Accept": _ACCEPT,
            "Accept-Encoding": "identity",
        }
        # No proxy: it would look the name up itself. A client for each hop, so that no cookie travels.
        transport = self.transport or httpx2.AsyncHTTPTransport()
        timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
        try:
            async with (
                httpx2.AsyncClient(transport=transport, trust_env=False, timeout=timeout) as client,
                client.stream(
                    "GET",
                    url.copy_with(host=str(addresses[0])),
                    headers=headers,
                    extensions={"sni_hostname": url.raw_host.decode()},
                ) as response,
            ):
                return (
                    response.headers["Location"]
                    if response.has_redirect_location
                    else await self._read(url, response)
                )
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            if len(addresses) == 1:
                raise
        return await self._get(url, addresses[1:])

    async def _read(self, url: httpx2.URL, response: httpx2.Response) -> Download:
        if response.status_code != 200:
            raise _failed(url, f"HTTP {response.status_code}")
        if response.headers.get("Content-Encoding", "").lower() not in ("", "identity", "gzip"):
            raise _failed(url, "it is compressed in a way that was not asked for")
        most, content = self.limits.max_megabytes << 20, bytearray()
        stated = response.headers.get("Content-Length", "")
        async for block in response.aiter_raw():
            content += block
            if len(content) > most or (stated.isdigit() and int(stated) > most):
                message = f"The page is larger than {self.limits.max_megabytes} MB, the limit."
                raise BadInputError(message, code="article_too_long")
        media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        return Download(bytes(content), media_type, response.charset_encoding)


def _parsed(url: str, base: httpx2.URL | None = None) -> httpx2.URL:
    try:
        parsed = base.join(url) if base else httpx2.URL(url)
    except (httpx2.InvalidURL, ValueError):
        raise BadInputError(
            "The URL, or one that it redirects to, is not a valid address.", code="bad_url"
        ) from None
    require_web_address(str(parsed))
    return parsed


def _failed(url: httpx2.URL, why: str) -> SourceError:
    """Only the host is named: the rest of a URL may hold a token."""
    return SourceError(f"The page at {url.host} could not be fetched: {why}.", code="fetch_failed")
