"""A result as one row of a spreadsheet."""

from medverdict.domain.articles import ArticleResult
from medverdict.domain.logic import deciding_ids
from medverdict.domain.results import Evidence, Result
from medverdict.reports import wording
from medverdict.reports.article_wording import false_claims

COLUMNS = (
    *("claim", "status", "verdict", "confidence", "certainty", "reason", "explanation"),
    *("quote", "source", "url", "error", "run_id"),
)
ANSWER_COLUMNS = (
    *("model", "prompt_source", "question", "status", "score", "gate", "claims", "supported", "refuted"),
    *("not_enough_information", "unchecked", "prejudged", "precision", "recall", "f1_at_k", "k"),
    *("false_claims", "error", "run_id"),
)
Cells = dict[str, str | float | None]
_TRUTH = {"supported": True, "refuted": False}
_STANCE = {"supported": "supports", "refuted": "refutes"}


def claim_cells(result: Result) -> Cells:
    """By the names of `COLUMNS`. The quote is the first that decides a deciding part."""
    cells: Cells = {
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
    return cells


def answer_cells(result: ArticleResult) -> Cells:
    """By the names of `ANSWER_COLUMNS`."""
    return {
        **result.model_dump(include={"question", "status", "score"}),
        **result.counts.model_dump(exclude={"by_type"}),
        **result.scores.model_dump(include={"precision", "recall", "f1_at_k", "k"}),
        "gate": result.gate.outcome if result.gate else None,
        "false_claims": " | ".join(claim.claim for claim in false_claims(result)),
        "error": result.error.message if result.error else None,
        "run_id": result.id,
    }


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
