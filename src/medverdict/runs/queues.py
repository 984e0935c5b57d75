"""Which processes may work on a run, so that none runs under settings that its owner would refuse."""

import hashlib
import json
from importlib.metadata import version

from medverdict.settings import Settings
from medverdict.settings.sources import SourceSettings

_SERVICE = "service"
_OFFLINE_SERVICE = "service-offline"


def profile_of(settings: Settings) -> str:
    """Equal for two processes that would look in the same places and judge alike."""
    sources = [
        name
        for name, source in [*settings.sources, *settings.sources.plugins.items()]
        if isinstance(source, SourceSettings) and source.enabled
    ]
    facts = [
        version("medverdict"),
        settings.settings_hash,
        settings.articles.model_dump_json(),
        str(settings.library and settings.library.resolve()),
        "offline" if settings.offline else [sources, bool(settings.tavily_api_key), bool(settings.jina_key)],
    ]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:12]


def service_queue(settings: Settings) -> str:
    """Where a service puts the runs that it accepts."""
    return _OFFLINE_SERVICE if settings.offline else _SERVICE


def service_queues(settings: Settings) -> list[str]:
    """Those from which it may take. A run accepted offline never reaches a process that sends text out."""
    return [_OFFLINE_SERVICE, _SERVICE] if settings.offline else [_SERVICE]


def worker_queues(settings: Settings) -> list[str]:
    """A command's runs wait under its profile, for workers with the very same."""
    return [*service_queues(settings), profile_of(settings)]
