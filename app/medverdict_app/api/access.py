"""Who may call: the `Host` and `Origin` checks, API keys, and each key's rate."""

import hashlib
import ipaddress
import math
import time
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from medverdict.domain.errors import ErrorInfo
from medverdict.net.shared_pace import SharedPace
from medverdict.runs.metrics import Metrics
from medverdict.settings import Settings
from medverdict.settings.service import ServerSettings
from medverdict_app.api.problems import problem


class Keys:
    def __init__(self, server: ServerSettings) -> None:
        # By digest, so that the time of a look-up says nothing of a key.
        self._owners: dict[str, str] = {}
        for entry in server.api_keys:
            name, _, key = entry.get_secret_value().rpartition(":")
            self._owners[_digest(key)] = name or f"key-{_digest(key)[:12]}"

    def identify(self, headers: Headers) -> tuple[str, str] | None:
        """The owner of the request's key, and the key's digest."""
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        for key in (headers.get("x-api-key", ""), bearer if scheme.lower() == "bearer" else ""):
            digest = _digest(key.strip().rpartition(":")[2])
            if digest in self._owners:
                return self._owners[digest], digest
        return None


class RateLimit:
    """A key may spend a minute's requests at once. With a broker, all services count together."""

    def __init__(self, settings: Settings) -> None:
        self.per_minute = settings.server.requests_per_minute
        self._shared = SharedPace(settings.runs.broker_url) if settings.runs.broker_url else None
        self._namespace = settings.mongo_db_name
        self._due: dict[str, float] = {}

    async def wait(self, key: str) -> float:
        """Counts a request and returns 0, or returns the seconds until the next is allowed."""
        interval, now = 60 / self.per_minute, time.monotonic()
        due = max(self._due.get(key, 0), now)
        if (wait := due - now - (self.per_minute - 1) * interval) > 0:
            return wait
        self._due[key] = due + interval
        name = f"{self._namespace}.{key[:16]}"
        if self._shared and (wait := await self._shared.take(name, interval, self.per_minute)):
            self._due[key] -= interval
            return wait
        return 0

    async def aclose(self) -> None:
        if self._shared:
            await self._shared.aclose()


class Access:
    """Refuses before the body is read. It leaves the caller's name in `request.state.owner`."""

    def __init__(self, app: ASGIApp, server: ServerSettings, rate: RateLimit, metrics: Metrics) -> None:
        self._app = app
        self._server = server
        self._keys = Keys(server)
        self._rate = rate
        self._metrics = metrics
        self._hosts = {_host_name(name) or name for name in (*server.allowed_hosts, server.host, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = await self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    async def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        if host and not self._is_our_host(host):  # a load balancer's probe may send none, a browser never
            message = f"This service is not called {host[:80]!r}. If it is, add that to server.allowed_hosts."
            return self._refuse(400, "bad_host", message)
        own = (f"http://{host.lower()}", f"https://{host.lower()}")
        if origin is not None and origin.lower() not in (*own, *self._server.allowed_origins):
            message = f"Pages of {origin[:80]!r} may not call this service. See server.allowed_origins."
            return self._refuse(403, "bad_origin", message)
        if not self._server.api_keys:
            scope.setdefault("state", {})["owner"] = None
        elif scope["path"].startswith("/api/"):
            if (caller := self._keys.identify(headers)) is None:
                message = "Send a valid API key, as `Authorization: Bearer KEY` or `X-API-Key: KEY`."
                return self._refuse(401, "unauthorized", message, {"WWW-Authenticate": "Bearer"})
            if wait := await self._rate.wait(caller[1]):
                message = f"This key is limited to {self._rate.per_minute} requests a minute."
                return self._refuse(429, "rate_limited", message, {"Retry-After": str(math.ceil(wait))})
            scope.setdefault("state", {})["owner"] = caller[0]
        return None

    def _is_our_host(self, host: str) -> bool:
        """Any IP address will do: a foreign page reaches us only by pointing a name of its own at us."""
        if not (name := _host_name(host)):
            return False
        return name in self._hosts or "*" in self._hosts or _is_address(name)

    def _refuse(
        self, status: int, code: str, message: str, headers: dict[str, str] | None = None
    ) -> Response:
        self._metrics.refusals.labels(code).inc()
        return problem(status, ErrorInfo(code=code, message=message), headers=headers)


def _host_name(host: str) -> str | None:
    try:
        parts = urlsplit(f"//{host}")
        is_plain = parts.netloc == host and "@" not in host and parts.port != 0
    except ValueError:
        return None
    return parts.hostname.removesuffix(".") if is_plain and parts.hostname else None


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
