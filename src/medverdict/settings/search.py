"""Settings of the search plan. Users see them under `retrieval`."""

from pydantic import Field

from medverdict.settings.base import Group


class DownloaderSettings(Group):
    max_workers: int = Field(4, ge=1)
    """Requests in flight at once to each remote source."""


class SearchSettings(Group):
    dynamic_coins: int = Field(3, ge=0)
    """Queries shared among the sources by the kind of sub-claim."""
    base_coins_per_source: int = Field(1, ge=0)
    """Queries that each literature source gets in any case. The library and the web get at most one."""
    max_results_per_query: int = Field(20, ge=1, le=200)
    """Documents fetched by one query."""
    min_chunks_per_subclaim: int = Field(10, ge=0)
    """With fewer passages than this, the query is loosened. An abstract counts as one passage."""
    max_loosening_steps: int = Field(3, ge=0)
    """Most looser queries that each literature source gets, beyond its coins."""
    max_iterations: int = Field(2, ge=0)
    """With a chat model, most further rounds of search for a sub-claim that is left without evidence."""
    max_full_texts: int = Field(3, ge=0)
    """Best hits of each source whose whole text is fetched."""
    search_timeout: float = Field(180, gt=0)
    """Seconds after which one remote search fails, waits for the rate limit and retries included."""
    downloader: DownloaderSettings = DownloaderSettings()
