"""The quotes that a result shows."""

from collections.abc import Mapping

from medverdict.agents.veracity.readings import Reading
from medverdict.agents.veracity.weighing import Weighing
from medverdict.domain.results import Evidence, Finding


def list_evidence(
    readings: list[Reading], weighing: Weighing, counts_from: float, compared: Mapping[str, list[Finding]]
) -> list[Evidence]:
    """The deciding side first. A study that took no side is neutral, and is quoted only if on topic."""
    sided = [*weighing.leading.studies, *weighing.opposing.studies]
    sided_ids = {reading.document.id for reading in sided}
    neutral = [
        reading
        for reading in readings
        if reading.document.id not in sided_ids and (reading.on_topic or reading.strength >= counts_from)
    ]
    neutral.sort(
        key=lambda reading: (reading is not weighing.obstacle, -round(reading.best_quote.relevance, 3))
    )
    evidence = []
    for reading in sided + neutral:
        takes_side = reading.document.id in sided_ids
        set_aside = reading.has("indirect", "inconclusive")
        chance = reading.strength if takes_side else 1.0 if set_aside else 1 - reading.strength
        findings = [Finding(kind=caveat.kind, message=caveat.message) for caveat in reading.caveats]
        evidence += [
            Evidence(
                document=reading.document.id,
                section=quote.passage.section,
                passage=quote.passage.text,
                start=quote.span.start,
                end=quote.span.end,
                quote=quote.span.text,
                stance=reading.direction if takes_side else "neutral",
                probability=round(chance, 4),
                findings=findings + compared.get(reading.document.id, []),
            )
            for quote in reading.quotes
        ]
    return evidence
