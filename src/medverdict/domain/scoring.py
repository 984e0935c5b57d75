"""An article's counts, scores and gate. A claim that was not checked never raises a score."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from medverdict.domain.articles import UNCHECKED_REASONS, ArticleClaim, ArticleResult, Counts, Gate, Scores
from medverdict.domain.rubrics import Category
from medverdict.domain.run_requests import ArticleOptions

Outcome = Literal["supported", "refuted", "not_enough_information", "unchecked", "prejudged"]
_DIGITS = 4


def outcome_of(claim: ArticleClaim) -> Outcome:
    if claim.prejudgment and claim.prejudgment.accepted:
        return "prejudged"
    if claim.verdict is None or claim.verdict.reason == "nothing_to_verify":
        return "unchecked"
    has_unchecked_part = any(part.kind == "out_of_domain" for part in claim.subclaims)
    if claim.verdict.label == "not_enough_information" and has_unchecked_part:
        return "unchecked"
    return claim.verdict.label


def recall_at_k(supported: int, k: float) -> float:
    return min(supported / k, 1.0)


def f1_at_k(supported: int, claims: int, k: float) -> float:
    if not supported:
        return 0.0
    precision, recall = supported / claims, recall_at_k(supported, k)
    return 2 * precision * recall / (precision + recall)


def scored(result: ArticleResult, options: ArticleOptions) -> ArticleResult:
    """The result with the counts, scores and gate that follow from its claims and its status."""
    outcomes = Counter(map(outcome_of, result.claims))
    outcomes["unchecked"] += sum(entry.reason in UNCHECKED_REASONS for entry in result.skipped)
    by_type = dict(Counter(claim.type for claim in result.claims).most_common())
    counts = Counts(
        claims=outcomes.total(), by_type=by_type, **{str(name): n for name, n in outcomes.items()}
    )
    scores = _scores(counts, len(result.text.split()), options)
    exact = None
    if counts.claims and result.status in ("completed", "partial") and not options.stop_after:
        exact = counts.supported / counts.claims
        _add_shares(scores, counts)
        if options.rubric:
            exact, scores.by_category = _apply(options.rubric, result.claims, counts.claims)
            scores.rubric = round(exact, _DIGITS)
    score = None if exact is None else round(exact, _DIGITS)
    gate = _gate(result, counts, exact, options) if options.gated else None
    return result.model_copy(update={"counts": counts, "scores": scores, "score": score, "gate": gate})


def _scores(counts: Counts, words: int, options: ArticleOptions) -> Scores:
    by_label = counts.model_dump(include={"supported", "refuted", "not_enough_information"})
    if options.labels == 2:
        by_label = {"supported": counts.supported, "unsupported": _unsupported(counts)}
    return Scores(
        labels=options.labels,
        by_label=by_label,
        k=options.k,
        words=words,
        claims_per_100_words=round(100 * counts.claims / words, 2) if words else 0.0,
    )


def _add_shares(scores: Scores, counts: Counts) -> None:
    scores.precision = round(counts.supported / counts.claims, _DIGITS)
    if scores.labels == 3 and (decided := counts.claims - counts.not_enough_information):
        scores.decided_precision = round(counts.supported / decided, _DIGITS)
    if scores.k:
        scores.recall = round(recall_at_k(counts.supported, scores.k), _DIGITS)
        scores.f1_at_k = round(f1_at_k(counts.supported, counts.claims, scores.k), _DIGITS)


def _apply(
    rubric: Sequence[Category], claims: Sequence[ArticleClaim], total: int
) -> tuple[float, dict[str, int]]:
    """The mean weight. A claim in no category weighs 0, and an unchecked one the least that any could."""
    by_category = Counter({category.name: 0 for category in rubric})
    weights = []
    for claim in claims:
        if outcome_of(claim) not in ("unchecked", "prejudged"):
            category = next((category for category in rubric if category.holds(claim)), None)
            by_category[category.name if category else "other"] += 1
            weights.append(category.weight if category else 0.0)
    least = min(0.0, *(category.weight for category in rubric))
    return (sum(weights) + least * (total - len(weights))) / total, dict(by_category)


def _gate(result: ArticleResult, counts: Counts, score: float | None, options: ArticleOptions) -> Gate:
    if result.status != "completed":
        why = result.error.message if result.error else f"The run is {result.status}."
        return Gate(outcome="could_not_check", explanation=why)
    if unchecked := counts.unchecked + counts.prejudged:
        why = f"{unchecked} of {counts.claims} claims went unchecked."
        return Gate(outcome="could_not_check", explanation=why)
    if score is None:
        return Gate(outcome="passed", explanation="The text makes no claim to check.")
    failures = []
    # The margin is for a sum of weights such as 0.1 + 0.7, which floats put just under 0.8.
    if options.fail_under is not None and score < options.fail_under - 1e-9:
        failures.append(f"The score, {score:.4g}, is under {options.fail_under:g}.")
    if options.fail_on == "refuted" and counts.refuted:
        failures.append(f"Refuted: {counts.refuted} of {counts.claims} claims.")
    if options.fail_on == "unsupported" and _unsupported(counts):
        failures.append(f"Not supported: {_unsupported(counts)} of {counts.claims} claims.")
    if failures:
        return Gate(outcome="failed", explanation=" ".join(failures))
    return Gate(outcome="passed", explanation=f"Supported: {counts.supported} of {counts.claims} claims.")


def _unsupported(counts: Counts) -> int:
    return counts.refuted + counts.not_enough_information
