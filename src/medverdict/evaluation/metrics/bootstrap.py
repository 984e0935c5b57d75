"""Percentile bootstrap over claims. It is seeded, so the same predictions give the same interval."""

import random
from collections.abc import Callable, Sequence
from statistics import quantiles
from typing import NamedTuple, TypeVar

Row = TypeVar("Row")

RESAMPLES = 1000


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


def resampled(rows: Sequence[Row], statistic: Callable[[Sequence[Row]], float]) -> list[float]:
    draw = random.Random(0)
    return [statistic(draw.choices(rows, k=len(rows))) for _ in range(RESAMPLES)]


def estimate(rows: Sequence[Row], statistic: Callable[[Sequence[Row]], float]) -> Estimate:
    cuts = quantiles(resampled(rows, statistic), n=40, method="inclusive")
    return Estimate(statistic(rows), cuts[0], cuts[-1])


def paired_difference(
    before: Sequence[Row], after: Sequence[Row], statistic: Callable[[Sequence[Row]], float]
) -> tuple[Estimate, float]:
    """`after` minus `before`, each resample taking the same claims from both, and its two-sided p-value."""

    def difference(pairs: Sequence[tuple[Row, Row]]) -> float:
        return statistic([pair[1] for pair in pairs]) - statistic([pair[0] for pair in pairs])

    pairs = list(zip(before, after, strict=True))
    found = resampled(pairs, difference)
    rarer = min(sum(value <= 0 for value in found), sum(value >= 0 for value in found))
    return estimate(pairs, difference), min(1.0, 2 * (rarer + 1) / (RESAMPLES + 1))
