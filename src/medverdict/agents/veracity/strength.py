"""Joins two questions that are asked apart: is this evidence about the claim, and which way does it point?"""

from collections.abc import Mapping

from medverdict.agents.veracity.calibration import logistic, logit
from medverdict.agents.veracity.readings import Reading
from medverdict.agents.veracity.wording import Wording

_TESTS_TREATMENTS = ("randomized_trial", "systematic_review", "guideline")


def strength_of(wording: Wording, reading: Reading, weights: Mapping[str, float]) -> float:
    """However well a study matches, it is never surer than the judge's lead over the opposite stance."""
    lead = abs(reading.entailment.supports - reading.entailment.refutes)
    return min(lead, logistic(weights, strength_features(wording, reading)))


def strength_features(wording: Wording, reading: Reading) -> dict[str, float]:
    entailment = reading.entailment
    refutes = entailment.refutes > entailment.supports
    tested = reading.study.design in _TESTS_TREATMENTS
    # Both are clipped, so that a user's own model with a wider scale cannot outvote the rest.
    selector = max(-8.0, min(6.0, reading.best_quote.relevance))
    reranker = max(-10.0, min(10.0, reading.best_quote.passage.score))
    return {
        "judge": logit(max(entailment.supports, entailment.refutes)),
        "refutes": float(refutes),
        "selector": selector,
        "reranker": reranker,
        "concepts": reading.coverage,
        "lag": min(10.0, reading.lag),
        "given": float(reading.given),
        "reranker_if_given": reranker * reading.given,
        "trial": float(tested),
        "untested_promise": float(wording.treatment and not tested and not refutes),
    }
