"""Where an article's text comes from, and where each of its claims is looked up."""

import asyncio
import contextlib
import io
from collections.abc import Sequence

from medverdict.domain.articles import ClaimType
from medverdict.domain.errors import BadInputError
from medverdict.domain.run_requests import ArticleRequest, LocalUrlRequest, require_article
from medverdict.formats.articles import read_article_stream, readable_text
from medverdict.formats.unpacked import unpacked_size
from medverdict.net.addresses import AddressGuard
from medverdict.net.fetching import Download, Fetcher
from medverdict.settings import Settings
from medverdict.sources.base import Source, SourceKind

# The other types go wherever the source selector sends them.
_KINDS: dict[ClaimType, tuple[SourceKind, ...]] = {
    "attribution": ("library", "literature", "preprints", "web"),
    "institutional": ("library", "literature", "web"),
    "temporal": ("library", "literature", "registry", "web"),
    "monetary": ("library", "literature", "web"),
}
_GENERAL_KINDS: tuple[SourceKind, ...] = ("library", "preprints", "web")
_NAMES = {"text/html": "page.html", "application/xhtml+xml": "page.html", "application/pdf": "page.pdf"}


def fetcher_for(request: ArticleRequest, settings: Settings) -> Fetcher:
    allowed = settings.articles.fetch.allow_private
    guard = AddressGuard(
        isinstance(request, LocalUrlRequest) if allowed is None else allowed, settings.offline
    )
    return Fetcher(settings.articles.fetch, guard)


async def article_text(request: ArticleRequest, settings: Settings) -> str:
    if request.url:
        page = await fetcher_for(request, settings).fetch(request.url)
        return await asyncio.to_thread(_text_of, page, settings.server.max_unpacked_bytes)
    text = await asyncio.to_thread(readable_text, request.article or "")
    require_article(text)
    return text


def steer(type_: ClaimType, sources: Sequence[Source], *, about_health: bool) -> list[str] | None:
    """The sources for a claim of this type. None leaves the choice to the selector."""
    kinds = _KINDS.get(type_) if about_health or type_ == "attribution" else _GENERAL_KINDS
    return [source.name for source in sources if source.kind in (kinds or ())] or None


def _text_of(page: Download, most_bytes: int) -> str:
    if page.media_type.startswith(("image/", "audio/", "video/", "font/")):
        raise BadInputError("The URL leads to an image, a sound or a film, not to a page or a PDF.")
    if unpacked_size(page.content, most_bytes) > most_bytes:
        raise BadInputError(f"The page unpacks to over {most_bytes:,} bytes.", code="article_too_long")
    content = page.content
    if (
        page.charset
        and page.charset.lower() not in ("utf-8", "iso-8859-1")
        and not content.startswith((b"%PDF-", b"\x1f\x8b"))
    ):
        with contextlib.suppress(LookupError, UnicodeError):
            content = content.decode(page.charset).encode()
    return read_article_stream(io.BytesIO(content), _NAMES.get(page.media_type, "page"))
