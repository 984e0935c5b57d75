"""Web search by Tavily."""

import json
from typing import Any

from medverdict.domain.documents import Document
from medverdict.sources.base import Hits, Query, SourceKind
from medverdict.sources.context import SourceContext
from medverdict.sources.syntax import date_range
from medverdict.sources.web import web_page, web_query

_MOST_PAGES = 5


def open_tavily(context: SourceContext) -> "Tavily | None":
    return Tavily(context) if context.settings.tavily_api_key else None


class Tavily:
    name = "tavily"
    kind: SourceKind = "web"

    def __init__(self, context: SourceContext) -> None:
        key = context.settings.tavily_api_key
        self._service = context.service(
            "Tavily", "https://api.tavily.com/", per_second=1.5, timeout=15, key=key
        )
        self._depth = context.settings.sources.tavily.search_depth

    async def search(self, query: Query) -> Hits:
        text = web_query(query)
        body: dict[str, Any] = {
            "query": text,
            "search_depth": self._depth,
            "topic": "general",
            "max_results": min(query.limit, _MOST_PAGES),
            "include_answer": False,  # a model's summary is not evidence
        }
        days = date_range(query)
        if days and query.published_after:
            body["start_date"] = days[0].isoformat()
        if days and query.published_before:
            body["end_date"] = days[1].isoformat()
        reply = await self._service.request("search", _read_search, body=body)
        return Hits(reply.value, text, cached=reply.cached)


def _read_search(content: bytes) -> list[Document]:
    pages = (
        web_page(
            result["url"], result.get("title"), result.get("content") or "", result.get("published_date")
        )
        for result in json.loads(content)["results"]
    )
    return [page for page in pages if page and page.text]
