"""Web search by Jina, and whole pages through its reader."""

import json
from dataclasses import replace
from typing import Any

from medverdict.domain.documents import Document, Section
from medverdict.net.errors import RequestError
from medverdict.sources.base import Hits, Query, SourceKind
from medverdict.sources.context import SourceContext
from medverdict.sources.web import markdown_to_text, web_page, web_query

_JSON = {"Accept": "application/json"}
_MOST_PAGES = 5
_MAX_PAGE_CHARACTERS = 100_000


def open_jina(context: SourceContext) -> "Jina | None":
    return Jina(context) if context.settings.jina_key else None


class Jina:
    name = "jina"
    kind: SourceKind = "web"

    def __init__(self, context: SourceContext) -> None:
        key, config = context.settings.jina_key, context.settings.sources.jina
        self._search = context.service("Jina", "https://s.jina.ai/", per_second=1.5, timeout=15, key=key)
        self._reader = replace(
            self._search, base_url=config.reader_url or config.base_url or "https://r.jina.ai/"
        )

    async def search(self, query: Query) -> Hits:
        text = web_query(query)
        params = {"q": text, "num": str(min(query.limit, _MOST_PAGES))}
        # Only the best pages are worth reading, so the search reads none.
        headers = _JSON | {"X-Respond-With": "no-content"}
        try:
            reply = await self._search.request("", _read_search, params=params, headers=headers)
        except RequestError as error:
            # No hits is an error to Jina, with the status that a failed page load has too.
            if error.status == 422 and "no search results" in str(error).lower():
                return Hits([], text)
            raise
        return Hits(reply.value, text, cached=reply.cached, readable=[page.id for page in reply.value])

    async def full_text(self, document: Document) -> Document:
        page = await self._reader.request(document.id.removeprefix("web:"), _read_page, headers=_JSON)
        return document.model_copy(update={"sections": [Section(name="Page", text=page.value)]})


def _is_refusal(page: dict[str, Any]) -> bool:
    """A target's 404 or CAPTCHA page arrives as a success, with a warning."""
    return bool(page.get("warning"))


def _read_search(content: bytes) -> list[Document]:
    pages = (
        web_page(
            result["url"],
            result.get("title"),
            (not _is_refusal(result) and result.get("content")) or result.get("description") or "",
            result.get("publishedTime") or result.get("date"),
        )
        for result in json.loads(content)["data"]
    )
    return [page for page in pages if page]


def _read_page(content: bytes) -> str:
    page = json.loads(content)["data"]
    if _is_refusal(page):
        raise RequestError(f"the page could not be read ({page['warning']})")
    text = markdown_to_text(page["content"][: 2 * _MAX_PAGE_CHARACTERS])
    return text if len(text) <= _MAX_PAGE_CHARACTERS else text[:_MAX_PAGE_CHARACTERS].rsplit("\n", 1)[0]
