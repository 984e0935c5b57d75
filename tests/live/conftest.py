"""These tests reach the real services, so they run only when asked for: `pytest tests/live -m live`."""

import os

import pytest

# Read now: each test runs with the settings' variables removed.
KEYS = {name.lower(): os.environ.get(name) or None for name in ("NCBI_API_KEY", "TAVILY_API_KEY", "JINA_KEY")}


def pytest_collection_modifyitems(config, items):
    # Any other -m, such as "not models", replaces the default "not live".
    if config.option.markexpr.strip().startswith("live"):
        return
    config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("live")])
    items[:] = [item for item in items if not item.get_closest_marker("live")]


@pytest.fixture
async def live(tmp_path):
    """Gives a real source by name, with the cache off."""
    from medverdict.settings import Settings
    from medverdict.sources.registry import open_sources

    opened = open_sources(Settings(home=tmp_path, sources={"cache": {"hours": 0}}, **KEYS), None)
    by_name = {source.name: source for source in opened.sources}
    yield lambda name: by_name.get(name) or pytest.skip(f"Set the key of {name}.")
    await opened.aclose()
