"""Settings of runs and of the HTTP service."""

from pydantic import Field

from medverdict.settings.base import Group


class RunSettings(Group):
    max_concurrent: int = Field(4, ge=1)
    """Runs that one process works on at once. The rest wait as `queued`."""
    max_queued: int = Field(1000, ge=0)
    """Runs that may wait. Beyond that, new ones are refused."""
    timeout: float = Field(1800, gt=0)
    """Seconds that a run may work, a first download or index included, before it fails."""
    lease: float = Field(60, gt=0)
    """Seconds without a sign of life from its process after which an unfinished run is marked `failed`."""


class ServerSettings(Group):
    host: str = "127.0.0.1"
    """The address that `serve` listens on."""
    port: int = Field(8000, ge=0, le=65535)
    """The port that `serve` listens on."""
    heartbeat: float = Field(15, gt=0)
    """Seconds between comments on an event stream, which keep proxies from closing it."""
    shutdown_grace: float = Field(10, ge=0)
    """Seconds that runs under way get to finish when the service is stopped."""
    max_body_bytes: int = Field(8 * 1024 * 1024, ge=1024)
    """The largest request body or upload."""
