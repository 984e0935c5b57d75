"""From studies to a label. Studies are counted once each, and weighed by their design and size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from medverdict.agents.veracity.calibration import Calibration, logistic, logit
from medverdict.agents.veracity.readings import Reading
from medverdict.agents.veracity.strength import strength_features
from medverdict.domain.documents import Design
from medverdict.domain.results import Label, Reason, Stance

_DESIGN_WEIGHT: dict[Design, float] = {
    "guideline": 4.0,
    "systematic_review": 4.0,
    "randomized_trial": 1.5,
    "database": 1.0,
    "unknown": 0.7,
    "narrative_review": 0.6,
    "preclinical": 0.6,
    "observational": 0.5,
    "case_report": 0.1,
    "opinion": 0.1,
    "web": 0.1,
    "protocol": 0.0,
}
_POOLED_COHORTS_WEIGHT = 1.2
_FLAG_DISCOUNT = {"preprint": 0.4, "concern": 0.4}
_TYPICAL_PARTICIPANTS = 300
# Studies found by one search err together, so each further one adds less than an independent one would.
_FURTHER_STUDY = 0.5
# Sides conflict when the lighter has this share of the heavier one's weight: a review outweighs one
# ordinary trial, and two like trials cancel out.
_CONFLICT = 0.5
# A wrong Supported is the worst error: it is never given when likelier wrong than right.
_LEAST_CONFIDENCE: dict[Label, float] = {"supported": 0.5, "refuted": 0.4}
# Findings that leave no room for judgment, unlike whether an association or a mouse study is enough.
_PLAIN_LIMITS = {"dose", "population", "other_comparator", "weaker_finding", "weak_design", "plan"}


def weight_of(reading: Reading) -> float:
    study = reading.study
    pooled_cohorts = study.design == "systematic_review" and study.observational
    weight = _POOLED_COHORTS_WEIGHT if pooled_cohorts else _DESIGN_WEIGHT[study.design]
    if study.participants and study.design == "randomized_trial":
        weight *= min(1.6, max(0.5, (study.participants / _TYPICAL_PARTICIPANTS) ** 0.25))
    if reading.has("not_alone"):
        # A null from too small a study says little against one that found an effect.
        weight *= 0.3 if any(caveat.kind == "imprecise" for caveat in reading.caveats) else 0.6
    return weight * math.prod(_FLAG_DISCOUNT.get(flag, 1.0) for flag in reading.document.flags)


@dataclass(frozen=True)
class Side:
    stance: Stance
    # The weightiest first.
    studies: list[Reading]
    weight: float

    @property
    def chance(self) -> float:
        """That at least one of its studies is read rightly."""
        first, *further = [*sorted((study.strength for study in self.studies), reverse=True), 0.0]
        return 1 - (1 - first) * math.prod(1 - _FURTHER_STUDY * strength for strength in further)

    @property
    def stands(self) -> bool:
        """Whether it has a study that can decide, alone or with the company that it has."""
        needs = [max((caveat.company for caveat in study.caveats), default=1) for study in self.studies]
        able = [need for need in needs if math.isfinite(need)]
        return any(need <= len(able) for need in able)


@dataclass(frozen=True)
class Weighing:
    label: Label
    reason: Reason | None
    # The side that decides, or comes nearest to it.
    leading: Side
    opposing: Side
    # Every study that was judged.
    readings: Sequence[Reading]
    # The study that best shows why nothing was decided.
    obstacle: Reading | None = None

    @property
    def features(self) -> dict[str, float]:
        """What the confidence is fitted on."""
        studies = self.leading.studies or self.readings
        if self.reason:
            studies = [study for study in studies if not _is_ruled_out(study)]
        nearest = max(studies, key=lambda reading: reading.strength, default=None)
        if nearest is None:
            return {"strength": 0.0, "reranker": -5.0, "brief": 0.0, "given": 0.0}
        study = strength_features(nearest)
        if self.reason:
            return {"strength": nearest.strength} | {
                name: study[name] for name in ("reranker", "brief", "given")
            }
        return {"chance": logit(self.leading.chance), "opposed": self.opposing.chance} | {
            name: study[name] for name in ("judge", "selector", "brief", "given")
        }

    def probabilities(self, calibration: Calibration) -> dict[Label, float]:
        confidence = logistic(calibration.undecided if self.reason else calibration.decided, self.features)
        doubt = 1 - confidence
        if self.reason:
            lean = (self.leading.chance + 0.1) / (self.leading.chance + self.opposing.chance + 0.2)
            ahead, behind, unknown = doubt * lean, doubt * (1 - lean), confidence
        else:
            ahead, behind, unknown = confidence, doubt / 2, doubt / 2
        supported, refuted = (ahead, behind) if self.leading.stance == "supports" else (behind, ahead)
        return {"supported": supported, "refuted": refuted, "not_enough_information": unknown}


def weigh(readings: Sequence[Reading], calibration: Calibration, *, by_design: bool = True) -> Weighing:
    def say(reading: Reading) -> float:
        return reading.strength**2 * (weight_of(reading) if by_design else 1.0)

    def side(stance: Stance) -> Side:
        studies = [reading for reading in counted if reading.direction == stance]
        return Side(stance, studies, sum(map(say, studies)))

    ordered = sorted(readings, key=lambda reading: (-round(say(reading), 4), reading.document.id))
    bearing = [reading for reading in ordered if reading.strength >= calibration.counts_from]
    counted = [reading for reading in bearing if not reading.has("indirect", "inconclusive")]
    # On a tie the refuting side leads: a wrong Supported is the worse error.
    leading, opposing = sorted((side("refutes"), side("supports")), key=lambda side: -side.weight)

    def undecided(reason: Reason, obstacle: Reading | None = None) -> Weighing:
        return Weighing("not_enough_information", reason, leading, opposing, readings, obstacle)

    doubters = [reading for reading in ordered if _reports_no_evidence(reading)]
    review = next((r for r in doubters if r.study.design in ("systematic_review", "guideline")), None)
    if not leading.studies:
        near = bearing + [reading for reading in ordered if reading.on_topic]
        if not review and (indirect := next((reading for reading in near if reading.has("indirect")), None)):
            return undecided("indirect_evidence", indirect)
        return undecided(
            "no_evidence", review or next((r for r in doubters + near if r.has("inconclusive")), None)
        )
    if opposing.studies and opposing.weight >= _CONFLICT * leading.weight:
        return undecided("conflicting_evidence")
    # A review that looked and found the evidence wanting has already weighed the lesser studies.
    if review and all(weight_of(study) < _DESIGN_WEIGHT["randomized_trial"] / 2 for study in leading.studies):
        return undecided("no_evidence", review)
    if not leading.stands:
        return undecided("indirect_evidence", leading.studies[0])
    label: Label = "supported" if leading.stance == "supports" else "refuted"
    decided = Weighing(label, None, leading, opposing, readings)
    doubtful = logistic(calibration.decided, decided.features) < _LEAST_CONFIDENCE[label]
    return undecided("low_confidence") if doubtful or leading.chance < calibration.decides_from else decided


def _is_ruled_out(reading: Reading) -> bool:
    """However clear such a study is, it casts no doubt on a Not Enough Information."""
    return reading.on_topic and any(c.kind in _PLAIN_LIMITS and c.effect != "note" for c in reading.caveats)


def _reports_no_evidence(reading: Reading) -> bool:
    on_topic = reading.on_topic and not reading.has("indirect")
    return on_topic and any(caveat.kind == "insufficient_evidence" for caveat in reading.caveats)
