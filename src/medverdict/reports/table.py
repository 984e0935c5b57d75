"""A result as one row of a spreadsheet."""

from medverdict.domain.logic import deciding_ids
from medverdict.domain.results import Evidence, Result
from medverdict.reports import wording

COLUMNS = (
    *("claim", "status", "verdict", "confidence", "certainty", "reason", "explanation"),
    *("quote", "source", "url", "error", "run_id"),
)
_TRUTH = {"supported": True, "refuted": False}
_STANCE = {"supported": "supports", "refuted": "refutes"}


def table_row(result: Result) -> list[str | float | None]:
    """A value for each of `COLUMNS`. The quote is the first that decides a deciding part."""
    cells: dict[str, str | float | None] = {
        "claim": result.claim,
        "status": result.status,
        "run_id": result.id,
    }
    if verdict := result.verdict:
        cells |= verdict.model_dump(include={"confidence", "certainty", "reason", "explanation"})
        cells["verdict"] = verdict.label
    if evidence := deciding_evidence(result):
        cells["quote"] = evidence.quote
        cells["source"] = wording.source_text(result, evidence.document)
        cells["url"] = wording.source_url(result, evidence.document)
    if result.error:
        cells["error"] = result.error.message
    return [cells.get(column) for column in COLUMNS]


def deciding_evidence(result: Result) -> Evidence | None:
    if not result.verdict or not result.logic or result.verdict.label not in _TRUTH:
        return None
    labels = {part.id: part.verdict.label for part in result.subclaims if part.verdict}
    deciding = deciding_ids(result.logic, {id_: _TRUTH.get(label) for id_, label in labels.items()})
    quotes = (
        evidence
        for part in result.subclaims
        if part.id in deciding
        for evidence in part.evidence
        if evidence.stance == _STANCE.get(labels.get(part.id, ""))
    )
    return next(quotes, None)
