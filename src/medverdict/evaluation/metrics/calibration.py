"""Whether confidence means what it says."""

from collections.abc import Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

# (confidence, whether the label was right)
Answer = tuple[float, bool]


class Bin(NamedTuple):
    confidence: float
    accuracy: float
    size: int


def reliability(answers: Sequence[Answer], bins: int = 10) -> list[Bin]:
    """The equal-width bins that hold answers. A bin includes its upper edge."""
    members: dict[int, list[Answer]] = {}
    for answer in answers:
        members.setdefault(sum(answer[0] > edge / bins for edge in range(1, bins)), []).append(answer)
    return [
        Bin(fmean(confidence for confidence, _ in held), fmean(right for _, right in held), len(held))
        for _, held in sorted(members.items())
    ]


def calibration_error(answers: Sequence[Answer], bins: int = 10) -> float:
    gaps = (abs(bin_.accuracy - bin_.confidence) * bin_.size for bin_ in reliability(answers, bins))
    return sum(gaps) / len(answers)


def accuracy_by_coverage(answers: Sequence[Answer]) -> list[float]:
    """The accuracy of the 1, 2, ... most confident answers. Ties share their mean, so order can't matter."""
    curve: list[float] = []
    right = 0.0
    for _, group in groupby(sorted(answers, reverse=True), key=lambda answer: answer[0]):
        tied = [answer[1] for answer in group]
        share = fmean(tied)
        for _ in tied:
            right += share
            curve.append(right / (len(curve) + 1))
    return curve


def confident_half_accuracy(answers: Sequence[Answer]) -> float:
    return accuracy_by_coverage(answers)[(len(answers) - 1) // 2]
