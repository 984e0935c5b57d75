import pytest

from medverdict.agents.retrieval.search import build_search_graph
from medverdict.domain.claims import SubClaim
from medverdict.domain.requests import Options
from medverdict.settings import Settings
from medverdict.sources.registry import open_sources
from tests.sources.services import Services


@pytest.fixture
def services():
    running = Services()
    yield running
    running.stop()


@pytest.fixture
def recorded(shared):
    return lambda name: (shared / "services" / "replies" / name).read_bytes()


@pytest.fixture
def settings_for(services, medverdict_home):
    def settings(sources=None, **others):
        return Settings(home=medverdict_home, sources=services.source_settings(**sources or {}), **others)

    return settings


@pytest.fixture
async def open_all(settings_for):
    opened = []

    def open_(**settings):
        opened.append(open_sources(settings_for(**settings), None))
        return {source.name: source for source in opened[-1].sources}

    yield open_
    for each in opened:
        await each.aclose()


@pytest.fixture
def source(open_all):
    """One source by name, with its own settings in `config`."""
    return lambda name, config=None, **settings: open_all(sources={name: config or {}}, **settings)[name]


@pytest.fixture
def search(open_all, settings_for):
    """Runs the search graph for a sub-claim over all the sources."""

    async def run(text, citations=(), options=None, **settings):
        graph = build_search_graph(list(open_all(**settings).values()), settings_for(**settings).retrieval)
        subclaim = SubClaim(id="s1", text=text, citations=list(citations))
        return await graph.ainvoke({"subclaim": subclaim, "options": Options(**options or {})})

    return run
