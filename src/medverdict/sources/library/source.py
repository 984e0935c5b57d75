"""The library as a source of evidence."""

import asyncio
import logging
import threading
from pathlib import Path

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError, SourceError
from medverdict.models.protocols import Embedder, Vectors
from medverdict.sources.base import Hits, Query, SourceKind
from medverdict.sources.library.cache import cached_library
from medverdict.sources.library.layout import INDEX, library_errors
from medverdict.sources.library.reader import Snapshot

logger = logging.getLogger(__name__)


def open_library(path: Path, home: Path) -> Snapshot:
    with library_errors(path):
        is_file = path.is_file()
    return Snapshot(cached_library(path, home) if is_file else path)


class LibrarySource:
    """An index folder, or a file that is indexed on first use. Each search sees the latest changes."""

    name = "library"
    kind: SourceKind = "library"

    def __init__(self, path: Path, home: Path, embedder: Embedder | None = None) -> None:
        self._path = path
        self._home = home
        self._embedder = embedder
        self._opening = threading.Lock()
        self._opened: tuple[object, Snapshot] | None = None
        self._warned_of_model = False

    async def prepare(self) -> None:
        """Open the library, or build it. Raises `BadInputError` where that fails or it is empty."""
        await asyncio.to_thread(self._current)

    async def search(self, query: Query) -> Hits:
        try:
            snapshot = await asyncio.to_thread(self._current)
            vector = await self._query_vector(snapshot, query.text)
            return Hits(await asyncio.to_thread(snapshot.search, query, vector), query.text)
        except BadInputError as error:
            raise SourceError(str(error)) from None

    async def lookup(self, reference: str) -> Document | None:
        """The paper named "pmid:1" or "doi:10.1/x", if the library has it."""
        try:
            return await asyncio.to_thread(lambda: self._current().lookup(reference))
        except BadInputError as error:
            raise SourceError(str(error)) from None

    def _current(self) -> Snapshot:
        with self._opening:
            stamp = self._stamp()
            if self._opened is None or self._opened[0] != stamp:
                self._opened = stamp, open_library(self._path, self._home)
            snapshot = self._opened[1]
        # Nothing to search is not the same as no evidence.
        if not len(snapshot):
            raise BadInputError(f"{self._path}: the library is empty. Fill it with: medverdict library add")
        return snapshot

    def _stamp(self) -> object:
        """A value that changes when the library does."""
        try:
            if self._path.is_dir():
                return (self._path / INDEX / "meta.json").read_bytes()
            status = self._path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino

    async def _query_vector(self, snapshot: Snapshot, text: str) -> Vectors | None:
        model = await asyncio.to_thread(lambda: snapshot.vectors.model)
        if model is None or self._embedder is None:
            return None
        if model.name == self._embedder.name:
            return await self._embedder.embed_query(text)
        if not self._warned_of_model:
            self._warned_of_model = True
            logger.warning(
                "%s: its embeddings were made by %s, not %s, so only BM25 is used. "
                "Renew them with: medverdict library add --embed",
                *(self._path, model.name, self._embedder.name),
            )
        return None
