"""What a source is given when it is opened."""

from dataclasses import dataclass

from pydantic import SecretStr

from medverdict.net.service import Network, Service
from medverdict.settings.schema import Settings
from medverdict.settings.sources import SourceSettings


@dataclass(frozen=True)
class SourceContext:
    """The argument of a `medverdict.sources` entry point, which returns a `Source`, or None to stay out."""

    settings: Settings
    config: SourceSettings  # this source's own
    network: Network

    def service(
        self,
        name: str,
        base_url: str,
        *,
        per_second: float = 1,
        connections: int | None = None,
        timeout: float = 8,
        retries: int = 2,
        key: SecretStr | None = None,
        key_parameter: str | None = None,
    ) -> Service:
        """A client for the service. The arguments are defaults, which the user's settings override."""
        return Service(
            network=self.network,
            name=name,
            base_url=self.config.base_url or base_url,
            per_second=self.config.requests_per_second or per_second,
            connections=connections or self.settings.retrieval.downloader.max_workers,
            timeout=self.config.timeout or timeout,
            retries=retries if self.config.retries is None else self.config.retries,
            key=(key.get_secret_value().strip() or None) if key else None,
            key_parameter=key_parameter,
        )
