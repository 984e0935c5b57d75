"""The contract of a source, the same for built-ins and plug-ins."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal, Protocol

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


@dataclass
class Hits:
    documents: list[Document]  # best first
    query: str  # as it was sent
    dropped_terms: list[str] = field(default_factory=list)
    cached: bool = False


class Source(Protocol):
    name: str
    kind: SourceKind

    async def search(self, query: Query) -> Hits:
        """Raise `SourceError` when the source cannot answer: no hits means that it found nothing."""
