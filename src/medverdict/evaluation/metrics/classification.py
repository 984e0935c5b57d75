"""Scores of labels. A prediction outside `labels`, such as an abstention or a failure, is wrong."""

from collections import Counter
from collections.abc import Hashable, Sequence
from statistics import fmean
from typing import NamedTuple

# (gold, predicted)
Pair = tuple[Hashable, Hashable]


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float


def scores_from_counts(correct: int, predicted: int, gold: int) -> Scores:
    """A score with nothing to divide by is 0."""
    if not correct:
        return Scores(0.0, 0.0, 0.0)
    return Scores(correct / predicted, correct / gold, 2 * correct / (predicted + gold))


def accuracy(pairs: Sequence[Pair]) -> float:
    return sum(gold == predicted for gold, predicted in pairs) / len(pairs)


def label_scores(pairs: Sequence[Pair], labels: Sequence[Hashable]) -> list[Scores]:
    counts = Counter(pairs)
    return [
        scores_from_counts(
            correct=counts[label, label],
            predicted=sum(count for (_, predicted), count in counts.items() if predicted == label),
            gold=sum(count for (gold, _), count in counts.items() if gold == label),
        )
        for label in labels
    ]


def macro_scores(pairs: Sequence[Pair], labels: Sequence[Hashable]) -> Scores:
    return Scores(*map(fmean, zip(*label_scores(pairs, labels), strict=True)))
