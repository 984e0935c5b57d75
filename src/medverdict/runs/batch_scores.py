"""The scores of many answers, by model and by the source of their prompts."""

from collections.abc import Sequence
from statistics import fmean, median
from typing import NamedTuple

from pydantic import BaseModel

from medverdict.domain.articles import Counts
from medverdict.domain.scoring import f1_at_k, recall_at_k


class ScoredAnswer(NamedTuple):
    model: str | None
    prompt_source: str | None
    # Null where the answer could not be checked.
    counts: Counts | None


class GroupScores(BaseModel):
    """Shares are means over answers. One that failed counts as 0; one with no claims has no precision."""

    model: str | None
    prompt_source: str | None
    answers: int
    failed: int
    claims: int
    supported: int
    refuted: int
    not_enough_information: int
    unchecked: int
    precision: float | None
    k: float
    recall: float
    f1_at_k: float


def median_claims(answers: Sequence[ScoredAnswer]) -> float:
    """The K of a batch. It is at least 1, since recall divides by it."""
    return max(1.0, median([answer.counts.claims for answer in answers if answer.counts] or [1]))


def score_groups(answers: Sequence[ScoredAnswer], k: float) -> list[GroupScores]:
    groups: dict[tuple[str, str], list[ScoredAnswer]] = {}
    for answer in answers:
        groups.setdefault((answer.model or "", answer.prompt_source or ""), []).append(answer)
    return [_score(groups[key], k) for key in sorted(groups)]


def _score(answers: Sequence[ScoredAnswer], k: float) -> GroupScores:
    checked = [answer.counts for answer in answers if answer.counts]
    failed = len(answers) - len(checked)
    precisions = [one.supported / one.claims for one in checked if one.claims] + [0.0] * failed
    return GroupScores(
        model=answers[0].model,
        prompt_source=answers[0].prompt_source,
        answers=len(answers),
        failed=failed,
        claims=sum(one.claims for one in checked),
        supported=sum(one.supported for one in checked),
        refuted=sum(one.refuted for one in checked),
        not_enough_information=sum(one.not_enough_information for one in checked),
        unchecked=sum(one.unchecked + one.prejudged for one in checked),
        precision=round(fmean(precisions), 4) if precisions else None,
        k=k,
        recall=round(sum(recall_at_k(one.supported, k) for one in checked) / len(answers), 4),
        f1_at_k=round(sum(f1_at_k(one.supported, one.claims, k) for one in checked) / len(answers), 4),
    )
