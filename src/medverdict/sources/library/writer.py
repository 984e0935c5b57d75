"""Changing a library's index in batches. A crash loses at most the batch in hand."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import tantivy

from medverdict.domain.documents import Document
from medverdict.sources.library.catalog import Catalog
from medverdict.sources.library.layout import (
    CATALOG,
    library_errors,
    open_index,
    references,
    to_entry,
    write_lock,
)

_BATCH_BYTES = 48_000_000
_HEAP_BYTES = 128_000_000


class Stored(NamedTuple):
    json: bytes
    origin: str

    @property
    def document(self) -> Document:
        return Document.model_validate_json(self.json)


def serialise(document: Document) -> bytes:
    return Document.__pydantic_serializer__.to_json(document, exclude_defaults=True)


class Writer:
    """Reads see what was written, committed or not."""

    def __init__(self, folder: Path, index: tantivy.Index) -> None:
        self.catalog = Catalog(folder / CATALOG)
        self._index = index
        self._schema = index.schema
        self._searcher = index.searcher()
        self._writer = index.writer(_HEAP_BYTES, 2)
        self._changed: dict[str, Stored | None] = {}
        self._changed_by_name: dict[tuple[str, str], set[str]] = {}
        self._changed_bytes = 0
        self._retractions: list[tuple[str, str]] = []
        self._files: dict[str, str] = {}

    def get(self, identifier: str) -> Stored | None:
        if identifier in self._changed:
            return self._changed[identifier]
        return next(self._committed("id", identifier), None)

    def find(self, field: str, value: str) -> list[str]:
        """The ids of the documents with this "reference" or "origin"."""
        committed = {stored.document.id for stored in self._committed(field, value)}
        found = []
        for identifier in sorted(committed | self._changed_by_name.get((field, value), set())):
            stored = self.get(identifier)
            if stored and value in ([stored.origin] if field == "origin" else references(stored.document)):
                found.append(identifier)
        return found

    def put(self, document: Document, origin: str, *, replace: bool) -> None:
        stored = Stored(serialise(document), origin)
        if replace:
            self.delete(document.id)
        self._writer.add_document(to_entry(document, stored.json, origin))
        self._changed[document.id] = stored
        for name in [("origin", origin), *(("reference", name) for name in references(document))]:
            self._changed_by_name.setdefault(name, set()).add(document.id)
        self._changed_bytes += len(stored.json) + 1000
        if self._changed_bytes > _BATCH_BYTES:
            self.commit()

    def delete(self, identifier: str) -> None:
        self._writer.delete_documents_by_term("id", identifier)
        self._changed[identifier] = None

    def retract(self, paper: str, stated_by: str) -> None:
        self._retractions.append((paper.lower(), stated_by))

    def has_file(self, digest: str) -> bool:
        return digest in self._files or self.catalog.has_file(digest)

    def finish_file(self, digest: str, origin: str) -> None:
        self._files[digest] = origin

    def commit(self) -> None:
        """No paper shows before its retraction does, and no file counts as done before its papers show."""
        self.catalog.record_retractions(self._retractions)
        if self._changed:
            self._writer.commit()
            self._index.reload()
            self._searcher = self._index.searcher()
        self.catalog.record_files(self._files.items())
        self._changed, self._changed_by_name, self._changed_bytes = {}, {}, 0
        self._retractions, self._files = [], {}

    def close(self) -> None:
        self._writer.wait_merging_threads()

    def _committed(self, field: str, value: str) -> Iterator[Stored]:
        if count := self._searcher.doc_freq(field, value):
            query = tantivy.Query.term_query(self._schema, field, value, "basic")
            for _, address in self._searcher.search(query, count, count=False).hits:
                entry = self._searcher.doc(address)
                yield Stored(entry["document"][0], entry["origin"][0])


@contextmanager
def open_writer(folder: Path) -> Iterator[Writer]:
    """The library's one writer. Leaving the block without an error commits."""
    index = open_index(folder)
    with write_lock(folder), library_errors(folder):
        index.reload()
        writer = Writer(folder, index)
        try:
            yield writer
            writer.commit()
        finally:
            writer.close()
