"""Settings of the search plan. Users see them under `retrieval`."""

from pydantic import Field

from medverdict.settings.base import Group


class DownloaderSettings(Group):
    max_workers: int = Field(4, ge=1)
    """Requests to sources in flight at once."""


class SearchSettings(Group):
    dynamic_coins: int = Field(3, ge=0)
    """Queries shared among the sources by the kind of sub-claim."""
    base_coins_per_source: int = Field(1, ge=0)
    """Queries that every literature source and the library get in any case."""
    max_results_per_query: int = Field(20, ge=1, le=200)
    """Documents fetched by one query."""
    min_chunks_per_subclaim: int = Field(10, ge=0)
    """With fewer passages than this, the query is loosened."""
    downloader: DownloaderSettings = DownloaderSettings()
