"""How good the evidence behind a verdict is, after GRADE. It is no GRADE assessment: nobody read for bias."""

from medverdict.agents.veracity.readings import Reading
from medverdict.agents.veracity.weighing import Weighing
from medverdict.domain.designs import DESIGN_NAMES
from medverdict.domain.documents import Design
from medverdict.domain.results import Certainty

_LEVELS: tuple[Certainty, ...] = ("very_low", "low", "moderate", "high")
_STARTS_AT: dict[Design, int] = {
    "guideline": 3,
    "systematic_review": 3,
    "randomized_trial": 3,
    "database": 2,
    "observational": 1,
    "narrative_review": 1,
    "preclinical": 1,
    "unknown": 1,
}
# GRADE's rule of thumb for a precise estimate.
_ENOUGH_PARTICIPANTS = 400
_CONSISTENT_STUDIES = 3


def rate_certainty(weighing: Weighing) -> tuple[Certainty | None, list[str]]:
    """The rating and its reasons; none for a claim that was not decided."""
    if weighing.reason:
        return None, []
    studies = weighing.leading.studies
    best = max(studies, key=_start)
    level, design = _start(best), best.study.design
    basis = " of observational studies" if design == "systematic_review" and best.study.observational else ""
    reasons = [
        f"Starts {_LEVELS[level].replace('_', ' ')}: the best evidence is {DESIGN_NAMES[design]}{basis}."
    ]
    sizes = [study.study.participants for study in studies]
    people = sum(size for size in sizes if size)
    lowered = {
        "it rests on a single trial": len(studies) == 1 and design == "randomized_trial",
        f"only {people} people were studied": all(sizes) and people < _ENOUGH_PARTICIPANTS,
        "some studies disagree": bool(weighing.opposing.studies),
        "the best study is a preprint": "preprint" in best.document.flags,
        "a concern has been published about the best study": "concern" in best.document.flags,
        "the authors rate their own evidence low": _rates_itself_low(best),
    }
    for reason in (reason for reason, applies in lowered.items() if applies):
        level -= 1
        reasons.append(f"Lowered: {reason}.")
    if level == 1 and len(reasons) == 1 and len(studies) >= _CONSISTENT_STUDIES:
        level += 1
        reasons.append(f"Raised: {len(studies)} studies agree.")
    return _LEVELS[max(level, 0)], reasons


def _start(reading: Reading) -> int:
    if reading.study.observational or all(quote.role == "background" for quote in reading.quotes):
        return 1
    return _STARTS_AT.get(reading.study.design, 0)


def _rates_itself_low(reading: Reading) -> bool:
    quoted = reading.quoted.lower().replace("-", " ")
    return "low certainty" in quoted or "low quality" in quoted
