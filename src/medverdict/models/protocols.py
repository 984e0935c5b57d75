"""What the agents need of a model. Calls are async: the work runs off the event loop."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Entailment(NamedTuple):
    """Probabilities that sum to one."""

    supports: float
    neutral: float
    refutes: float


class Judge(Protocol):
    async def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
        """For each (evidence, claim), which way the evidence points."""


class Scorer(Protocol):
    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """A raw logit for each text; higher is more relevant."""


class Embedder(Protocol):
    """Similarity is the dot product of a query's vector and a document's."""

    name: str

    async def embed_query(self, query: str) -> Vectors:
        """One vector."""

    async def embed_documents(self, documents: Sequence[tuple[str, str]]) -> Vectors:
        """One row for each (title, text)."""
