"""From predictions to the scores in metrics.json. A score with nothing to measure is null."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from medverdict.evaluation.datasets.cases import LABELS, REFUTED, SUPPORTED, UNDECIDED
from medverdict.evaluation.experiment import Stage
from medverdict.evaluation.metrics import calibration, ranking, scifact
from medverdict.evaluation.metrics.bootstrap import estimate
from medverdict.evaluation.metrics.classification import Pair, Scores, accuracy, label_scores, macro_scores
from medverdict.evaluation.predictions import ERROR_KINDS, FAILED, RECALL_DEPTH, Prediction

Block = dict[str, Any]


def score(predictions: Sequence[Prediction], stage: Stage, labels: Sequence[str]) -> Block:
    kinds = Counter(row.error_kind for row in predictions)
    scores: Block = {
        "claims": len(predictions),
        "failed": kinds[FAILED],
        "partial": sum(row.status == "partial" for row in predictions),
    }
    if stage == "verdict":
        scores["verdicts"] = _verdicts(predictions, labels)
        scores["confidence"] = _confidence(predictions)
        scores["subsets"] = {
            name: _verdicts([row for row in predictions if name in row.subsets], labels)
            for name in sorted({name for row in predictions for name in row.subsets})
        }
        if any(row.expect for row in predictions):
            scores["expectations"] = _expectations(predictions)
        if any(document.rationales for row in predictions for document in row.gold):
            scores["scifact"] = _scifact(predictions)
    if stage == "abstention":
        scores["abstention"] = _abstention(predictions)
    scores["errors"] = {kind: kinds[kind] for kind in ERROR_KINDS if kinds[kind]}
    return scores


def answers(predictions: Sequence[Prediction]) -> list[calibration.Answer]:
    """Confidence and rightness of each verdict. A failed check has neither."""
    return [(row.confidence, row.predicted == row.label) for row in predictions if row.confidence is not None]


def ranked_answers(predictions: Sequence[Prediction]) -> list[calibration.Answer]:
    """One for every claim: a failed check is wrong, and the least confident."""
    found = answers(predictions)
    return found + [(-1.0, False)] * (len(predictions) - len(found))


def macro_statistic(name: str, labels: Sequence[str]) -> Callable[[Sequence[Pair]], float]:
    return lambda pairs: getattr(macro_scores(pairs, labels), name)


def retrieval_measures(row: Prediction) -> dict[str, float]:
    relevant = {document.id for document in row.gold}
    depths = (1, 3, RECALL_DEPTH)
    measures = {f"recall@{depth}": ranking.recall(row.retrieved, relevant, depth) for depth in depths}
    return measures | {f"ndcg@{RECALL_DEPTH}": ranking.ndcg(row.retrieved, relevant, RECALL_DEPTH)}


def score_retrieval(predictions: Sequence[Prediction]) -> Block | None:
    """Over the claims that have relevant documents."""
    rows = [row for row in predictions if row.gold]
    if not rows:
        return None
    measures = [retrieval_measures(row) for row in rows]
    return {
        "claims": len(rows),
        "mean_documents": fmean(len(row.retrieved) for row in rows),
        "scores": {name: mean([found[name] for found in measures]) for name in measures[0]},
    }


def mean(values: Sequence[float]) -> Block | None:
    return estimate(values, fmean)._asdict() if values else None


def _verdicts(predictions: Sequence[Prediction], labels: Sequence[str]) -> Block:
    pairs = [row.pair for row in predictions]
    counts, gold = Counter(pairs), Counter(label for label, _ in pairs)
    majority = max(labels, key=gold.__getitem__)
    guesses = [(label, majority) for label, _ in pairs]
    return {
        "claims": len(pairs),
        "accuracy": estimate(pairs, accuracy)._asdict(),
        **{
            f"macro_{name}": estimate(pairs, macro_statistic(name, labels))._asdict()
            for name in Scores._fields
        },
        "majority_baseline": {
            "label": majority,
            "accuracy": accuracy(guesses),
            "macro_f1": macro_scores(guesses, labels).f1,
        },
        "abstention_rate": mean([row.predicted == UNDECIDED for row in predictions]),
        "coverage": mean([row.decided for row in predictions]),
        "answered_accuracy": mean([row.predicted == row.label for row in predictions if row.decided]),
        "refuted_called_supported": mean([found == SUPPORTED for label, found in pairs if label == REFUTED]),
        "labels": {
            label: {**scores._asdict(), "claims": gold[label]}
            for label, scores in zip(labels, label_scores(pairs, labels), strict=True)
        },
        "confusion": {
            label: {found: counts[label, found] for found in (*LABELS, FAILED)} for label in labels
        },
    }


def _confidence(predictions: Sequence[Prediction]) -> Block | None:
    if not (found := answers(predictions)):
        return None
    return {
        "calibration_error": calibration.calibration_error(found),
        "confident_half_accuracy": estimate(
            ranked_answers(predictions), calibration.confident_half_accuracy
        )._asdict(),
        "bins": [bin_._asdict() for bin_ in calibration.reliability(found)],
    }


def _expectations(predictions: Sequence[Prediction]) -> Block:
    kinds = Counter(row.error_kind for row in predictions)
    wrong = [row for row in predictions if row.decided and row.predicted not in (row.expect or [row.label])]
    return {
        "right": kinds[None],
        "decided": sum(row.decided for row in predictions),
        "wrongly_supported": sum(row.predicted == SUPPORTED for row in wrong),
        "backwards": sum(set(row.expect or [row.label]) != {UNDECIDED} for row in wrong),
    }


def _scifact(predictions: Sequence[Prediction]) -> Block:
    claims = [scifact.claim_counts(row.gold, row.readings) for row in predictions]
    scores = {}
    for name in claims[0]:
        counts = [claim[name] for claim in claims]
        f1 = estimate(counts, lambda rows: scifact.pooled(rows).f1)
        scores[name] = scifact.pooled(counts)._asdict() | {"f1": f1._asdict()}
    return scores


def _abstention(predictions: Sequence[Prediction]) -> Block:
    decided = [row for row in predictions if row.decided]
    return {
        # A failure is no abstention, so it counts against the pipeline here too.
        "still_decided": mean([row.predicted != UNDECIDED for row in predictions]),
        "decided": len(decided),
        "as_labelled": sum(row.predicted == row.label for row in decided),
        "backwards": sum(row.predicted != row.label for row in decided),
    }
