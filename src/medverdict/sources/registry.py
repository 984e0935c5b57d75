"""Opens the sources that the settings ask for. Built-ins and plug-ins are entry points alike."""

from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points

from medverdict.domain.errors import BadInputError
from medverdict.models.protocols import Embedder
from medverdict.net.cache import ReplyCache
from medverdict.net.service import Network
from medverdict.net.shared_pace import SharedPace
from medverdict.settings.schema import Settings
from medverdict.settings.sources import PluginSettings, SourceSettings
from medverdict.sources.base import Source
from medverdict.sources.context import SourceContext

GROUP = "medverdict.sources"
# Listed here, not in the package's metadata, so that they work from any kind of install.
_BUILT_IN = {
    "pubmed": "medverdict.sources.pubmed:PubMed",
    "europepmc": "medverdict.sources.europepmc:EuropePMC",
    "uniprot": "medverdict.sources.uniprot:UniProt",
    "clinicaltrials": "medverdict.sources.clinicaltrials:ClinicalTrials",
    "arxiv": "medverdict.sources.arxiv:Arxiv",
    "tavily": "medverdict.sources.tavily:open_tavily",
    "jina": "medverdict.sources.jina:open_jina",
}


@dataclass
class OpenSources:
    sources: list[Source]
    network: Network

    async def aclose(self) -> None:
        await self.network.aclose()
        for source in self.sources:
            if close := getattr(source, "aclose", None):
                await close()


def open_sources(settings: Settings, embedder: Embedder | None) -> OpenSources:
    """Makes no request and builds no index. Under `offline`, plug-ins are left out too."""
    kept = settings.sources.cache
    cache = ReplyCache(settings.home / "cache", seconds=kept.hours * 3600, max_bytes=kept.max_megabytes << 20)
    broker = settings.runs.broker_url
    network = Network(cache if kept.hours else None, SharedPace(broker) if broker else None)
    sources: list[Source] = []
    if settings.library is not None:
        from medverdict.sources.library import LibrarySource

        sources.append(LibrarySource(settings.library, settings.home, embedder))
    if not settings.offline:
        for point, config in _configured_points(settings):
            if config.enabled and (source := _open(point, SourceContext(settings, config, network))):
                sources.append(source)
    return OpenSources(sources, network)


def _configured_points(settings: Settings) -> list[tuple[EntryPoint, SourceSettings]]:
    installed = {point.name: point for point in entry_points(group=GROUP)}
    if unknown := sorted(settings.sources.plugins.keys() - installed.keys()):
        raise BadInputError(f"The setting sources.plugins.{unknown[0]} names no installed plug-in.")
    points = [
        (EntryPoint(name, target, GROUP), getattr(settings.sources, name))
        for name, target in _BUILT_IN.items()
    ]
    for name, point in sorted(installed.items()):
        config = settings.sources.plugins.get(name, PluginSettings())
        if config.enabled and name in (*_BUILT_IN, "library"):
            raise BadInputError(f"The plug-in {point.value} has the name of the built-in source {name}.")
        points.append((point, config))
    return points


def _open(point: EntryPoint, context: SourceContext) -> Source | None:
    try:
        source: Source | None = point.load()(context)
    except BadInputError:
        raise
    except Exception as error:
        raise BadInputError(
            f"The source {point.name} ({point.value}) could not be opened: {type(error).__name__}. Mend or "
            f"remove it, or set sources.plugins.{point.name}.enabled to false."
        ) from error
    if source is not None and getattr(source, "name", None) != point.name:
        raise BadInputError(f"The source {point.value} must have the name of its entry point, {point.name}.")
    return source
