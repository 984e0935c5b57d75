"""Stored embeddings: an append-only file of (key, vector) rows, searched exactly through a memory map."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from medverdict.domain.errors import BadInputError
from medverdict.models.protocols import Vectors


class Model(NamedTuple):
    name: str
    dimensions: int


class VectorStore:
    """A row that a crash cut short is ignored, then overwritten. Rows of removed papers match nothing."""

    def __init__(self, folder: Path) -> None:
        self._manifest = folder / "embeddings.json"
        self._rows = folder / "embeddings.bin"

    @property
    def model(self) -> Model | None:
        try:
            return Model(**json.loads(self._manifest.read_bytes()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            raise BadInputError(f"{self._manifest}: damaged. Delete it and run --embed again.") from None

    def keys(self) -> NDArray[np.int64]:
        return np.array(self._map()["key"])

    def append(self, name: str, keys: Sequence[int], vectors: Vectors) -> None:
        """Vectors of another model replace all that are stored, since the two cannot be compared."""
        model = Model(name, vectors.shape[1])
        if model != self.model:
            self._rows.unlink(missing_ok=True)
            draft = self._manifest.with_suffix(".tmp")
            draft.write_text(json.dumps(model._asdict()) + "\n")
            draft.replace(self._manifest)
        rows = np.empty(len(keys), _row_type(model.dimensions))
        rows["key"], rows["vector"] = keys, vectors
        self._rows.touch()
        with self._rows.open("r+b") as file:
            file.seek(self._rows.stat().st_size // rows.itemsize * rows.itemsize)
            file.write(rows.tobytes())

    def ranked(self, vector: Vectors, depth: int) -> list[int]:
        """The keys of the `depth` nearest rows, nearest first."""
        rows = self._map()
        if not len(rows):
            return []
        scores = np.round(rows["vector"] @ vector.reshape(-1).astype(np.float32), 5)
        cut = max(len(scores) - depth, 0)
        best = np.flatnonzero(scores >= np.partition(scores, cut)[cut])
        keys = rows["key"][best]
        return [int(key) for key in keys[np.lexsort((keys, -scores[best]))][:depth]]

    def _map(self) -> NDArray[Any]:
        model = self.model
        row = _row_type(model.dimensions if model else 1)
        count = self._rows.stat().st_size // row.itemsize if model and self._rows.exists() else 0
        return np.memmap(self._rows, row, "r", shape=(count,)) if count else np.empty(0, row)


def _row_type(dimensions: int) -> np.dtype[Any]:
    return np.dtype([("key", "<i8"), ("vector", "<f4", (dimensions,))])
