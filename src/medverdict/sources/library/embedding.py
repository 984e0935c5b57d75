"""Building a library's stored embeddings."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from medverdict.domain.documents import Document
from medverdict.models.protocols import Embedder
from medverdict.sources.library.layout import check_library, content_key, library_errors, write_lock
from medverdict.sources.library.reader import Snapshot

_BATCH = 128
# More than any embedder reads.
_LONGEST_TEXT = 4000


async def embed_library(
    folder: Path, embedder: Embedder, progress: Callable[[int, int], None] = lambda done, total: None
) -> int:
    """Embed the documents that lack a vector from this embedder, and count them. Each batch is kept."""
    check_library(folder)
    with write_lock(folder):
        snapshot = Snapshot(folder)
        missing = list(_missing_keys(snapshot, embedder.name))
        done, total = 0, sum(map(len, missing))
        for keys in missing:
            progress(done, total)
            documents = snapshot.fetch(keys.tolist())
            vectors = await embedder.embed_documents([(one.title or "", _text(one)) for one in documents])
            with library_errors(folder):
                snapshot.vectors.append(embedder.name, [content_key(one) for one in documents], vectors)
            done += len(keys)
    return total


def count_embedded(snapshot: Snapshot) -> int:
    model = snapshot.vectors.model
    return len(snapshot) - sum(map(len, _missing_keys(snapshot, model.name))) if model else 0


def _missing_keys(snapshot: Snapshot, name: str) -> Iterator[NDArray[np.int64]]:
    keys = np.fromiter(snapshot.content_keys(), np.int64)
    model = snapshot.vectors.model
    if model and model.name == name:
        keys = keys[~np.isin(keys, snapshot.vectors.keys())]
    for start in range(0, len(keys), _BATCH):
        yield keys[start : start + _BATCH]


def _text(document: Document) -> str:
    return (document.text or " ".join(section.text for section in document.sections))[:_LONGEST_TEXT]
