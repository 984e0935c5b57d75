"""Scores of a ranked list without repeats, where a document is relevant or not."""

from collections.abc import Collection, Sequence
from math import log2


def recall(ranked: Sequence[str], relevant: Collection[str], depth: int) -> float:
    return sum(id_ in relevant for id_ in ranked[:depth]) / len(relevant)


def ndcg(ranked: Sequence[str], relevant: Collection[str], depth: int) -> float:
    gain = sum(1 / log2(rank + 2) for rank, id_ in enumerate(ranked[:depth]) if id_ in relevant)
    return gain / sum(1 / log2(rank + 2) for rank in range(min(depth, len(relevant))))
