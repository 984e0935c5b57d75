"""Settings of runs and of the HTTP service."""

import re

from pydantic import Field, SecretStr, field_validator

from medverdict.settings.base import Group


class RunSettings(Group):
    max_concurrent: int = Field(4, ge=1)
    """Runs that one process works on at once. The rest wait as `queued`."""
    max_queued: int = Field(1000, ge=0)
    """Runs that may wait. Beyond that, new ones are refused."""
    timeout: float = Field(1800, gt=0, le=1e9)
    """Seconds that a run may work, a first download or index included. An article has it for each claim."""
    max_age: float = Field(86400, gt=0, le=1e9)
    """Seconds after its submission at which an unfinished run fails, waiting and restarts included."""
    lease: float = Field(30, gt=0, le=1e9)
    """Seconds without a sign of life after which a process counts as dead, and its runs start over."""
    max_attempts: int = Field(4, ge=1)
    """A run fails once this many processes have died while they worked on it."""
    retention_days: float | None = Field(None, gt=0, le=36500)
    """`serve` and `worker` erase finished runs that are older than this. By default all are kept."""
    broker_url: SecretStr | None = None
    """A Redis, such as `redis://localhost:6379/0`, through which runs go to workers. It needs `mongo_uri`."""


class ServerSettings(Group):
    host: str = "127.0.0.1"
    """The address that `serve` listens on. Any but a loopback one needs `api_keys` or `no_auth`."""
    port: int = Field(8000, ge=0, le=65535)
    """The port that `serve` listens on."""
    api_keys: tuple[SecretStr, ...] = ()
    """Keys, each `NAME:KEY` or `KEY`. With any, the API needs one, and a key sees only its name's runs."""
    no_auth: bool = False
    """Allow an address other than loopback with no keys."""
    requests_per_minute: int = Field(600, ge=1)
    """The API requests that each key may make."""
    allowed_hosts: tuple[str, ...] = ()
    """Names by which the service may be called, beside `localhost` and IP addresses. `*` allows any."""
    allowed_origins: tuple[str, ...] = ()
    """Other sites, such as `https://desk.example.org`, whose pages may call the API."""
    heartbeat: float = Field(15, gt=0)
    """Seconds between comments on an event stream, which keep proxies from closing it."""
    shutdown_grace: float = Field(10, ge=0)
    """Seconds that runs under way get to finish when `serve` or `worker` stops. The rest start over later."""
    max_body_bytes: int = Field(8 * 1024 * 1024, ge=1024)
    """The largest request body or upload."""
    max_unpacked_bytes: int = Field(16 * 1024 * 1024, ge=1024)
    """The most that a request's uploads may hold together once they are decompressed."""
    max_evidence_documents: int = Field(1000, ge=1)
    """The most documents that a request may give as evidence."""
    max_evidence_characters: int = Field(4_000_000, ge=1)
    """The most text that a request may give as evidence."""

    @field_validator("api_keys", "allowed_hosts", "allowed_origins", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return (str(value),) if isinstance(value, str | int) else value

    @field_validator("api_keys")
    @classmethod
    def _fit_for_a_header(cls, keys: tuple[SecretStr, ...]) -> tuple[SecretStr, ...]:
        given = [key.get_secret_value() for key in keys]
        if not all(re.fullmatch(r"([\w.@-]+:)?[!-9;-~]+", key, re.ASCII) for key in given):
            raise ValueError("write each as NAME:KEY or KEY, in ASCII, with no space and no other colon")
        if len({key.rpartition(":")[2] for key in given}) < len(given):
            raise ValueError("a key is listed twice")
        return keys

    @field_validator("allowed_origins")
    @classmethod
    def _origins_only(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch(r"https?://[^/*\s]+/?", origin) for origin in origins):
            raise ValueError("write each as https://NAME or https://NAME:PORT")
        return tuple(origin.lower().removesuffix("/") for origin in origins)
