"""Joins two questions that are asked apart: is this evidence about the claim, and which way does it point?"""

from collections.abc import Mapping

from medverdict.agents.veracity.calibration import logistic, logit
from medverdict.agents.veracity.readings import Reading


def strength_of(reading: Reading, weights: Mapping[str, float]) -> float:
    """However well a study matches, it is never surer than the judge's lead over the opposite stance."""
    lead = abs(reading.entailment.supports - reading.entailment.refutes)
    return min(lead, logistic(weights, strength_features(reading)))


def strength_features(reading: Reading) -> dict[str, float]:
    entailment = reading.entailment
    # Both are clipped, so that a user's own model with a wider scale cannot outvote the rest.
    selector = max(-8.0, min(6.0, reading.best_quote.relevance))
    reranker = max(-10.0, min(10.0, reading.best_quote.passage.score))
    return {
        "judge": logit(max(entailment.supports, entailment.refutes)),
        "selector": selector,
        "reranker": reranker,
        "concepts": reading.coverage,
        "brief": float(reading.brief),
        "lag": 0.0 if reading.brief else min(10.0, reading.lag),
        "given": float(reading.given),
        "reranker_if_given": reranker * reading.given,
    }
