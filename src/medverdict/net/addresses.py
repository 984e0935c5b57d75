"""Which addresses a user's URL may lead to."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from medverdict.domain.errors import BadInputError, SourceError

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Awaitable[list[str]]]

# IPv6 addresses whose last 32 bits are an IPv4 address: NAT64, and the old compatible form.
_CARRY_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::/96"))


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(entry[4][0]) for entry in found]


@dataclass(frozen=True)
class AddressGuard:
    allow_private: bool = False
    offline: bool = False
    resolver: Resolver = resolve

    async def addresses(self, host: str) -> list[Address]:
        """Where to connect. The name must not be looked up again: the second answer could differ."""
        try:
            found = [ip_address(host)]
        except ValueError:
            found = await self._look_up(host)
        for address in map(_unwrapped, found):
            if self.offline and not address.is_loopback:
                raise _not_offline(host)
            # Link-local addresses hold cloud machines' credentials, and no articles.
            is_page = not (address.is_link_local or address.is_multicast or address.is_unspecified)
            is_public = address.is_global and not (isinstance(address, IPv6Address) and address.is_site_local)
            if not is_page or not (is_public or self.allow_private):
                remedy = " The setting articles.fetch.allow_private would allow it." * is_page
                raise BadInputError(
                    f"{host} is a private or local address, so it is not fetched.{remedy}", code="url_refused"
                )
        return found

    async def _look_up(self, host: str) -> list[Address]:
        # Even the look-up would tell a name server what is being read.
        if self.offline and host.rstrip(".") != "localhost":
            raise _not_offline(host)
        try:
            found = await self.resolver(host)
        except (OSError, UnicodeError):
            found = []
        if not found:
            raise SourceError(f"The host {host} was not found.", code="fetch_failed")
        return [ip_address(address) for address in dict.fromkeys(found)]


def _unwrapped(address: Address) -> Address:
    if isinstance(address, IPv4Address) or address.is_loopback:
        return address
    if any(address in network for network in _CARRY_IPV4):
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.ipv4_mapped or address.sixtofour or address


def _not_offline(host: str) -> BadInputError:
    message = (
        f"{host} is not on this machine, so it is not fetched offline. Save the page, and check the file."
    )
    return BadInputError(message, code="url_refused")
