"""Settings of the sources."""

from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from medverdict.settings.base import Group


class SourceSettings(Group):
    enabled: bool = True
    """Whether the source is searched."""
    base_url: str | None = None
    """A mirror or proxy, in place of the service's own address."""
    timeout: float | None = Field(None, gt=0)
    """Seconds for one request. Unset: 15 for the literature and the web, 8 for the others."""
    retries: int | None = Field(None, ge=0)
    """Further tries after a failure that may pass. Unset: 3 for the literature, 2 for the others."""
    requests_per_second: float | None = Field(None, gt=0)
    """In place of the service's own rate limit, for a mirror."""

    @field_validator("base_url", "reader_url", check_fields=False)
    @classmethod
    def _require_web_address(cls, url: str | None) -> str | None:
        if not url:
            return None
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("must be an address that starts with http:// or https://")
        return url.strip()


class PubMedSettings(SourceSettings):
    email: str | None = None
    """The operator's address, which NCBI asks for so that it can write before it blocks."""


class TavilySettings(SourceSettings):
    search_depth: Literal["basic", "advanced", "fast", "ultra-fast"] = "basic"
    """`advanced` finds better passages and costs more credits."""


class JinaSettings(SourceSettings):
    reader_url: str | None = None
    """A mirror of the reader. Unset: `base_url` where that is set, or else Jina's own."""


class PluginSettings(SourceSettings):
    options: dict[str, Any] = Field(default_factory=dict)
    """The plug-in's own settings."""


class CacheSettings(Group):
    hours: float = Field(24, ge=0)
    """How long a reply is kept. 0 turns the cache off."""
    max_megabytes: int = Field(500, ge=1)
    """Above this size the oldest replies are removed."""


class SourcesSettings(Group):
    europepmc: SourceSettings = SourceSettings()
    pubmed: PubMedSettings = PubMedSettings()
    uniprot: SourceSettings = SourceSettings()
    clinicaltrials: SourceSettings = SourceSettings()
    arxiv: SourceSettings = SourceSettings()
    tavily: TavilySettings = TavilySettings()
    jina: JinaSettings = JinaSettings()
    plugins: dict[str, PluginSettings] = Field(default_factory=dict)
    """Settings of installed plug-in sources, by name."""
    cache: CacheSettings = CacheSettings()
