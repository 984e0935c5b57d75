"""Models that remember their answers on disk, so that the pipeline can be rerun in seconds while tuning."""

import hashlib
import json
import sqlite3
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from medverdict.graphs.parts import Parts
from medverdict.models import catalog
from medverdict.models.protocols import Entailment, Vectors


class RememberingModel:
    """Stands in for the embedder, a scorer or the judge."""

    def __init__(self, model: Any, name: str, database: sqlite3.Connection) -> None:
        self._model, self.name, self._database = model, name, database

    async def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
        return [Entailment(*row) for row in await self._recall(pairs, self._model.judge)]

    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        pairs = [(query, text) for text in texts]
        return await self._recall(pairs, lambda new: self._model.score(query, [text for _, text in new]))

    async def embed_query(self, query: str) -> Vectors:
        async def embed(_: object) -> list[Vectors]:
            return [await self._model.embed_query(query)]

        return np.array((await self._recall([query], embed))[0], np.float32)

    async def embed_documents(self, documents: Sequence[tuple[str, str]]) -> Vectors:
        return np.array(await self._recall(documents, self._model.embed_documents), np.float32)

    async def _recall(self, inputs: Sequence[Any], compute: Callable[[Any], Awaitable[Any]]) -> list[Any]:
        keys = [hashlib.sha256(repr((self.name, item)).encode()).hexdigest() for item in inputs]
        if new := {key: item for key, item in zip(keys, inputs, strict=True) if self._read(key) is None}:
            answers = [
                json.dumps(np.asarray(answer).tolist()) for answer in await compute(list(new.values()))
            ]
            with self._database:
                self._database.executemany(
                    "REPLACE INTO answers VALUES (?, ?)", zip(new, answers, strict=True)
                )
        return [self._read(key) for key in keys]

    def _read(self, key: str) -> Any:
        row = self._database.execute("SELECT answer FROM answers WHERE key = ?", (key,)).fetchone()
        return row and json.loads(row[0])


def remember_answers(parts: Parts, file: Path) -> Parts:
    database = sqlite3.connect(file, timeout=60)
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
        "CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer TEXT)"
    )
    adapters = {"judge": catalog.JUDGE_ADAPTER, "selector": catalog.SELECTOR_ADAPTER}
    for role, name in parts.model_names.items():
        weights = hashlib.sha256(adapters[role].read_bytes()).hexdigest() if role in adapters else ""
        setattr(parts, role, RememberingModel(getattr(parts, role), name + weights, database))
    return parts
