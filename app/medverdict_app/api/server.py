"""The service on uvicorn."""

import asyncio
import ipaddress
import socket

import uvicorn

from medverdict import BadInputError, Checker
from medverdict.settings.service import ServerSettings
from medverdict_app.api import create_app
from medverdict_app.api.streams import FAREWELL_SECONDS


class Server(uvicorn.Server):
    """Drains the runs while connections are still open, so that those which finish in time are streamed."""

    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._grace = checker.settings.server.shutdown_grace
        limit = round(self._grace) + FAREWELL_SECONDS + 1
        app = create_app(checker)
        super().__init__(uvicorn.Config(app, timeout_graceful_shutdown=limit, ws="none", log_config=None))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for listener in self.servers:
            listener.close()
        draining = asyncio.create_task(self._checker.runs.drain(self._grace))
        while not draining.done() and not self.force_exit:
            await asyncio.wait([draining], timeout=0.1)
        await super().shutdown(sockets)


def is_loopback(host: str) -> bool:
    """By its spelling alone: what another name stands for may change."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def require_keys(server: ServerSettings) -> None:
    if not (is_loopback(server.host) or server.api_keys or server.no_auth):
        raise BadInputError(
            f"Listening on {server.host!r} would let others start, read and erase runs. "
            "Set API keys in MEDVERDICT_SERVER__API_KEYS, or pass --no-auth to go without.",
            code="bad_setting",
        )


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise BadInputError(f"Cannot listen on {host}:{port}: {reason}. Try --host or --port.") from None
    # Connections inherit this. Without it, a small reply on a reused connection waits for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
