"""Searching and listing a library."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import tantivy
from tantivy import FieldType, Occur

from medverdict.domain.documents import Document
from medverdict.models.protocols import Vectors
from medverdict.sources.base import Query
from medverdict.sources.library.analysis import weighted_terms
from medverdict.sources.library.catalog import Catalog
from medverdict.sources.library.layout import CATALOG, library_errors, open_searcher, references
from medverdict.sources.library.vectors import VectorStore

# Reciprocal rank fusion (Cormack et al. 2009), over at least this many hits of each ranking.
_FUSION_OFFSET = 60
_FUSION_DEPTH = 50
# How far a ranking is followed to settle a tie, or to find vectors inside a date window.
_DEEPEST = 100_000


class _Hit(NamedTuple):
    key: int
    address: tantivy.DocAddress


class Snapshot:
    """A library as of one commit. It is safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.vectors = VectorStore(folder)
        self._catalog = Catalog(folder / CATALOG)
        self._schema, self._searcher = open_searcher(folder)

    def __len__(self) -> int:
        return self._searcher.num_docs

    def search(self, query: Query, vector: Vectors | None = None) -> list[Document]:
        """The best documents by BM25, fused with those nearest to `vector` where one is given."""
        if query.limit < 1 or not len(self):
            return []
        with library_errors(self.folder):
            if vector is None:
                hits = self._by_words(query, query.limit)
            else:
                depth = max(query.limit, _FUSION_DEPTH)
                hits = _fuse(self._by_words(query, depth), self._by_vector(query, vector, depth))
            return self._documents(hits[: query.limit])

    def lookup(self, reference: str) -> Document | None:
        """The document with this id, or the fullest record of "pmid:1", "doi:10.1/x" or "pmcid:PMC1"."""
        name = reference.strip()
        named = self._term("id", name).or_should_match(self._term("reference", name.lower()))
        with library_errors(self.folder):
            found = self._documents(self._all(named))
        return max(found, key=lambda one: (len(one.sections), len(one.text)), default=None)

    def files(self) -> dict[str, int]:
        """How many of today's documents came from each file."""
        with library_errors(self.folder):
            counts = self._searcher.terms_with_prefix("origin", "", tantivy.Query.all_query())
        return {origin: count for origin, count in sorted(counts) if count}

    def documents(self) -> Iterator[Document]:
        for page in self._pages(tantivy.Query.all_query()):
            for start in range(0, len(page), 500):
                yield from self._documents(page[start : start + 500])

    def content_keys(self) -> Iterator[int]:
        return (hit.key for page in self._pages(tantivy.Query.all_query()) for hit in page)

    def fetch(self, keys: Sequence[int]) -> list[Document]:
        return self._documents(self._all(tantivy.Query.term_set_query(self._schema, "key", keys)))

    def _term(self, field: str, value: str) -> tantivy.Query:
        return tantivy.Query.term_query(self._schema, field, value, "freq" if field == "body" else "basic")

    def _by_words(self, query: Query, depth: int) -> list[_Hit]:
        clauses = [
            (Occur.Should, tantivy.Query.boost_query(self._term("body", term), weight))
            for term, weight in sorted(weighted_terms(query).items())
        ]
        search = self._within_dates(tantivy.Query.boolean_query(clauses), query)
        fetch = depth + 10
        while True:
            # Scores differ in their last bits with the order of summing, which depends on the segments.
            found = self._searcher.search(search, fetch, count=False).hits
            scores = [round(score, 4) for score, _ in found]
            if len(found) < fetch or scores[-1] < scores[depth - 1] or fetch >= _DEEPEST:
                break
            fetch *= 8
        hits = zip(scores, self._with_keys(found), strict=True)
        return [hit for _, hit in sorted(hits, key=lambda pair: (-pair[0], pair[1].key))[:depth]]

    def _by_vector(self, query: Query, vector: Vectors, depth: int) -> list[_Hit]:
        fetch = depth * 2
        while True:
            keys = self.vectors.ranked(vector, fetch)
            search = self._within_dates(tantivy.Query.term_set_query(self._schema, "key", keys), query)
            found = self._searcher.search(search, fetch, count=False).hits
            if len(found) >= depth or len(keys) < fetch or fetch >= _DEEPEST:
                break
            fetch *= 8
        present = {hit.key: hit for hit in self._with_keys(found)}
        return [present[key] for key in keys if key in present][:depth]

    def _within_dates(self, search: tantivy.Query, query: Query) -> tantivy.Query:
        """Leave out the years that lie wholly outside the window. An undated document stays."""
        outside: list[tuple[int, int]] = []
        if query.published_after:
            outside.append((-(2**63), query.published_after.year - 1))
        if query.published_before:
            last_day = query.published_before
            outside.append((last_day.year + ((last_day.month, last_day.day) != (1, 1)), 2**63 - 1))
        for first, last in outside:
            years = tantivy.Query.range_query(
                self._schema, "year", FieldType.Integer, first, last, use_inverted_index=True
            )
            search = tantivy.Query.boolean_query([(Occur.Must, search), (Occur.MustNot, years)])
        return search

    def _with_keys(self, found: list[tuple[Any, tantivy.DocAddress]]) -> list[_Hit]:
        addresses = [address for _, address in found]
        keys = self._searcher.fast_field_values("key", addresses)
        return [_Hit(int(key or 0), address) for key, address in zip(keys, addresses, strict=True)]

    def _all(self, query: tantivy.Query) -> list[_Hit]:
        return [hit for page in self._pages(query) for hit in page]

    def _pages(self, query: tantivy.Query, size: int = 20_000) -> Iterator[list[_Hit]]:
        rest = query
        while found := self._searcher.search(rest, size, False, "key", order=tantivy.Order.Asc).hits:
            page = self._with_keys(found)
            yield page
            if len(page) < size:
                return
            later = tantivy.Query.range_query(self._schema, "key", FieldType.Integer, page[-1].key + 1)
            rest = query.and_must_match(later)

    def _documents(self, hits: Sequence[_Hit]) -> list[Document]:
        stored = (self._searcher.doc(hit.address)["document"][0] for hit in hits)
        documents = [Document.model_validate_json(one) for one in stored]
        retracted = self._catalog.retracted({name for one in documents for name in references(one)})
        for document in documents:
            document.source = "library"
            if "retracted" not in document.flags and not retracted.isdisjoint(references(document)):
                document.flags.append("retracted")
        return documents


def _fuse(*rankings: list[_Hit]) -> list[_Hit]:
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, hit in enumerate(ranking, 1):
            scores[hit.key] += 1 / (_FUSION_OFFSET + rank)
    hits = {hit.key: hit for ranking in rankings for hit in ranking}
    return sorted(hits.values(), key=lambda hit: (-scores[hit.key], hit.key))
