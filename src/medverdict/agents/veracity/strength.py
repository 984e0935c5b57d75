"""Joins two questions that are asked apart: is this evidence about the claim, and which way does it point?"""

from medverdict.agents.veracity.calibration import logit
from medverdict.agents.veracity.mentions import concepts_of, mentions_in
from medverdict.agents.veracity.readings import Reading


def strength_features(claim: str, reading: Reading) -> dict[str, float]:
    entailment, wanted = reading.entailment, concepts_of(claim)
    return {
        "judge": logit(max(entailment.supports, entailment.refutes)),
        "refutes": float(entailment.refutes > entailment.supports),
        # Clipped, so that a user's own model with a wider scale cannot outvote the judge.
        "selector": max(-6.0, min(6.0, reading.best_quote.relevance)),
        "reranker": max(-10.0, min(10.0, reading.best_quote.passage.score)),
        "concepts": mentions_in(f"{reading.context}\n{reading.premise}").share(wanted),
        "concepts_quoted": mentions_in(reading.premise).share(wanted),
    }
