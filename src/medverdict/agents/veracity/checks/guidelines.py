"""A recommendation rests on the latest guideline."""

from dataclasses import replace

from medverdict.agents.veracity.readings import Caveat, Reading
from medverdict.agents.veracity.wording import Wording


def mark_outdated(wording: Wording, readings: list[Reading], counts_from: float) -> list[Reading]:
    """Sets aside whatever is older than the latest guideline on the point, and disagrees with it."""
    guidelines = [
        reading
        for reading in readings
        if reading.study.design == "guideline"
        and reading.strength >= counts_from
        and not reading.has("indirect", "inconclusive")
    ]
    latest = max(guidelines, key=lambda reading: (reading.document.year or 0, reading.strength), default=None)
    if not (wording.recommendation and latest and (year := latest.document.year)):
        return readings
    outdated = Caveat(
        "outdated", f"A later guideline ({latest.document.id}, {year}) says otherwise.", "indirect"
    )
    return [
        replace(reading, caveats=[*reading.caveats, outdated])
        if (reading.document.year or year) < year and reading.direction != latest.direction
        else reading
        for reading in readings
    ]
