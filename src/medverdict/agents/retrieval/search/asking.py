"""One query to one source. Whatever goes wrong becomes a failed search, never an empty one."""

import asyncio
import logging
from collections.abc import Awaitable
from dataclasses import dataclass, field
from typing import TypeVar

from medverdict.domain.documents import Document
from medverdict.domain.errors import ErrorInfo, MedVerdictError, SourceError, describe_error
from medverdict.domain.results import Search
from medverdict.sources.base import Query, Source
from medverdict.telemetry import log_unexpected

T = TypeVar("T")
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Answer:
    search: Search
    documents: list[Document] = field(default_factory=list)
    readable: list[str] = field(default_factory=list)
    translation: str = ""
    # The first name of each concept that was asked for.
    terms: tuple[str, ...] = ()


async def ask(source: Source, query: Query, seconds: float) -> Answer:
    terms = tuple(concept[0] for concept in query.concepts)
    try:
        hits = await in_time(source, source.search(query), seconds)
        documents = [stamped(document, source) for document in hits.documents]
        search = Search(
            source=source.name,
            query=hits.query,
            status="ok",
            hits=len(documents),
            dropped_terms=hits.dropped_terms,
            cached=hits.cached,
        )
        return Answer(search, documents, hits.readable, hits.translation, terms)
    except Exception as error:
        asked = " AND ".join(terms) or query.text
        return Answer(Search(source=source.name, query=asked, status="failed", error=failure(error)))


async def in_time(source: Source, call: Awaitable[T], seconds: float) -> T:
    try:
        # The library may be building its index, which takes as long as it takes.
        async with asyncio.timeout(None if source.kind == "library" else seconds):
            return await call
    except TimeoutError:
        raise SourceError(f"{source.name} is unavailable: no answer within {seconds:g} s.") from None


def stamped(document: Document, source: Source) -> Document:
    design = "web" if source.kind == "web" else document.design
    return document.model_copy(update={"source": source.name, "design": design})


def failure(error: Exception) -> ErrorInfo:
    if not isinstance(error, MedVerdictError):
        log_unexpected(logger, error)
    return describe_error(error)
