"""A sub-claim's verdict in plain words, naming the study that decides it."""

from medverdict.agents.veracity.readings import Reading
from medverdict.agents.veracity.weighing import Side, Weighing
from medverdict.domain.designs import DESIGN_NAMES


def explain(weighing: Weighing, studies_read: int) -> str:
    leading, opposing, obstacle = weighing.leading, weighing.opposing, weighing.obstacle
    if weighing.reason is None:
        best = leading.studies[0]
        text = f"{'Supported' if leading.stance == 'supports' else 'Refuted'} by {_studies(leading)}."
        if opposing.studies:
            text += f" It outweighs {_studies(opposing)}."
        notes = [c.message for c in best.caveats if c.effect == "contradicts" or c.kind == "safety_outcomes"]
        return " ".join([text, *notes])
    if weighing.reason == "conflicting_evidence":
        pro, contra = (leading, opposing) if leading.stance == "supports" else (opposing, leading)
        return f"The studies disagree. For: {_studies(pro)}. Against: {_studies(contra)}."
    if weighing.reason == "low_confidence":
        way = "for" if leading.stance == "supports" else "against"
        return f"The nearest evidence, {_studies(leading)}, leans {way} it, but not clearly enough to decide."
    if obstacle:
        why = " ".join(caveat.message for caveat in obstacle.caveats if caveat.effect != "note")
        return f"The nearest evidence is {_name(obstacle)}. {why}"
    if studies_read:
        subject = (
            "The one study read does not address"
            if studies_read == 1
            else f"None of the {studies_read} studies read addresses"
        )
        return f"{subject} it."
    return "No usable study was found."


def _studies(side: Side) -> str:
    others = len(side.studies) - 1
    more = f" and {others} more {'study' if others == 1 else 'studies'}" if others else ""
    return _name(side.studies[0]) + more


def _name(reading: Reading) -> str:
    document = reading.document
    title = (document.title or "").rstrip(".")
    if len(title) > 100:
        title = title[:100].rsplit(" ", 1)[0] + "…"
    details = [f'"{title}"' if title else "", str(document.year or ""), document.id]
    design = "a study" if reading.study.design == "unknown" else DESIGN_NAMES[reading.study.design]
    return f"{design} ({', '.join(filter(None, details))})"
