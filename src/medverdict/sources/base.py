"""The contract of a source, the same for built-ins and plug-ins."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal, Protocol, runtime_checkable

from medverdict.domain.documents import Document

SourceKind = Literal["literature", "library", "database", "registry", "preprints", "web"]


@dataclass(frozen=True)
class Query:
    """A search, in no service's syntax. Each source words and escapes it in its own."""

    # The sub-claim as a sentence, for sources that rank free text.
    text: str
    # All concepts must match, each by any one of its synonyms. The most telling comes first.
    concepts: tuple[tuple[str, ...], ...] = ()
    limit: int = 20
    published_before: date | None = None
    published_after: date | None = None
    # Only systematic reviews, meta-analyses and guidelines. A source with no such filter ignores it.
    reviews_only: bool = False


@dataclass
class Hits:
    documents: list[Document]  # best first
    query: str  # as it was sent
    dropped_terms: list[str] = field(default_factory=list)
    cached: bool = False
    # The query as the service understood it, where it says so. It goes in the node log.
    translation: str = ""
    # Ids of the documents whose whole text a `FullTextSource` can fetch.
    readable: list[str] = field(default_factory=list)


class Source(Protocol):
    name: str
    kind: SourceKind

    async def search(self, query: Query) -> Hits:
        """Raise `SourceError` when the source cannot answer: no hits means that it found nothing."""


# What a source may offer beside `search`.


@runtime_checkable
class Specialist(Protocol):
    def can_answer(self, query: Query) -> bool:
        """Whether this kind of sub-claim is worth a query. Without this method, every kind is."""


@runtime_checkable
class LookupSource(Protocol):
    async def lookup(self, reference: str) -> Document | None:
        """The paper cited as "pmid:123", "doi:10.1/x" or "arxiv:2101.00001", or None if there is none."""


@runtime_checkable
class FullTextSource(Protocol):
    async def full_text(self, document: Document) -> Document:
        """One of `Hits.readable`, with its `sections`. If this raises, the abstract is used."""
